package esplanade.jdbc;

import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Stops a statement's work, on request or when its time is up. */
final class Canceller implements AutoCloseable {
  private static final ScheduledThreadPoolExecutor TIMER = new ScheduledThreadPoolExecutor(1, task -> {
    Thread thread = new Thread(task, "esplanade-timeouts");
    thread.setDaemon(true);
    return thread;
  });

  static {
    TIMER.setRemoveOnCancelPolicy(true);
    TIMER.setKeepAliveTime(10, TimeUnit.SECONDS);
    TIMER.allowCoreThreadTimeOut(true);
  }

  /** For each call of {@link #watch}. Zero for no limit. */
  volatile int seconds;

  private final long address = Native.newCancel();
  private final Handle token = new Handle(address, Native::freeCancel);
  private boolean requested;
  private boolean closed;
  /** Stands for the work that is being timed. */
  private Object timed;

  /** Forgets earlier requests. */
  synchronized void reset() {
    if (requested && !closed) Native.resetCancel(address);
    requested = false;
  }

  synchronized void request() {
    if (!closed) Native.requestCancel(address);
    requested = true;
  }

  synchronized void check() throws SQLException {
    if (requested) throw new SQLException("the statement was cancelled", Failures.CANCELLED);
  }

  /** Gives the work the address of the token that stops it. */
  <T> T watch(Handle.Use<T> work) throws SQLException {
    int limit = seconds;
    if (limit == 0) return token.use(work);
    Object mark = new Object();
    time(mark);
    Future<?> alarm = TIMER.schedule(() -> expire(mark), limit, TimeUnit.SECONDS);
    try {
      return token.use(work);
    } catch (SQLException e) {
      if (time(null) == mark || !Failures.CANCELLED.equals(e.getSQLState())) throw e;
      throw new SQLTimeoutException("the statement took over its time-out of " + limit + " s", "HYT00", e);
    } finally {
      time(null);
      alarm.cancel(false);
    }
  }

  /** Returns the mark that it replaces. */
  private synchronized Object time(Object mark) {
    Object earlier = timed;
    timed = mark;
    return earlier;
  }

  private synchronized void expire(Object mark) {
    if (timed != mark) return;
    timed = null;
    request();
  }

  @Override
  public synchronized void close() {
    request();
    closed = true;
    token.close();
  }
}
