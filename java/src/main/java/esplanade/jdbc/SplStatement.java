package esplanade.jdbc;

import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;

/** Runs commands and holds their results. Any thread may cancel or close it. */
class SplStatement extends Unwrappable implements Statement {
  /** One entry of a batch. */
  interface Step {
    long update() throws SQLException;
  }

  final Canceller canceller = new Canceller();
  /** What the application holds: this, or a CallableStatement in front of it. */
  Statement face = this;
  int fetchSize;
  long maxRows;

  private final SplConnection connection;
  private final List<Step> batch = new ArrayList<>();
  private volatile boolean closed;
  private boolean closesOnCompletion;
  private boolean poolable;
  // The lock on this guards these four. It is never held while a script runs.
  private final Deque<Rows> waiting = new ArrayDeque<>(2);
  private final List<SplResultSet> opened = new ArrayList<>(1);
  private SplResultSet current;
  private long updateCount = -1;

  SplStatement(SplConnection connection) {
    this.connection = connection;
  }

  final void requireOpen() throws SQLException {
    if (closed) throw Failures.closed("statement");
  }

  /** Returns whether the first result has rows. */
  final boolean run(Command command, List<List<Object>> parameters) throws SQLException {
    requireOpen();
    dropResults();
    List<Rows> results = canceller.watch(cancel -> command.run(parameters, cancel));
    Rows first = results.get(0);
    // A database answers insert, update and delete with a count.
    boolean isCount = command.isSql && first.scalar instanceof Number;
    boolean hasRows = results.size() > 1 || !(isCount || first.isNull());
    synchronized (this) {
      if (hasRows) waiting.addAll(results);
      updateCount = hasRows ? -1 : isCount ? ((Number) first.scalar).longValue() : 0;
    }
    if (closed) dropResults();
    requireOpen();
    return hasRows && openNext();
  }

  private boolean openNext() throws SQLException {
    SplResultSet next;
    synchronized (this) {
      current = waiting.isEmpty() ? null : new SplResultSet(this, waiting.remove());
      if (current == null) return false;
      opened.add(current);
      next = current;
    }
    next.start();
    return true;
  }

  private synchronized void dropResults() {
    while (!waiting.isEmpty()) waiting.remove().close();
    closeResultSets();
    updateCount = -1;
  }

  private synchronized void closeResultSets() {
    while (!opened.isEmpty()) opened.remove(opened.size() - 1).release();
    current = null;
  }

  /** The application has closed it. */
  final void forget(SplResultSet rows) {
    boolean isComplete;
    synchronized (this) {
      isComplete = opened.remove(rows) && opened.isEmpty() && waiting.isEmpty();
    }
    if (isComplete && closesOnCompletion) close();
  }

  /** After a run. A script that gave null has given no rows. */
  final ResultSet queryResult(boolean hasRows) throws SQLException {
    if (!hasRows) {
      synchronized (this) {
        waiting.add(Rows.none());
      }
      openNext();
    }
    return getResultSet();
  }

  /** After a run. */
  final synchronized long updateResult() {
    long count = Math.max(updateCount, 0);
    dropResults();
    updateCount = count;
    return count;
  }

  final void addStep(Step step) throws SQLException {
    requireOpen();
    batch.add(step);
  }

  private boolean runText(String text) throws SQLException {
    requireOpen();
    try (Command command = new Command(connection.engine, text)) {
      return run(command, Collections.singletonList(Collections.emptyList()));
    }
  }

  @Override
  public boolean execute(String text) throws SQLException {
    canceller.reset();
    return runText(text);
  }

  @Override
  public long executeLargeUpdate(String text) throws SQLException {
    execute(text);
    return updateResult();
  }

  @Override
  public void addBatch(String text) throws SQLException {
    addStep(() -> {
      runText(text);
      return updateResult();
    });
  }

  @Override
  public long[] executeLargeBatch() throws SQLException {
    requireOpen();
    canceller.reset();
    long[] counts = new long[batch.size()];
    int done = 0;
    try {
      for (; done < counts.length; done++) {
        canceller.check();
        counts[done] = batch.get(done).update();
      }
      return counts;
    } catch (SQLException e) {
      throw new BatchUpdateException(e.getMessage(), e.getSQLState(), 0, Arrays.copyOf(counts, done), e);
    } finally {
      batch.clear();
    }
  }

  @Override
  public boolean getMoreResults(int handling) throws SQLException {
    requireOpen();
    synchronized (this) {
      if (handling == CLOSE_ALL_RESULTS) closeResultSets();
      if (handling == CLOSE_CURRENT_RESULT && opened.remove(current)) current.release();
      updateCount = -1;
    }
    return openNext();
  }

  @Override
  public synchronized ResultSet getResultSet() throws SQLException {
    requireOpen();
    return current;
  }

  @Override
  public synchronized long getLargeUpdateCount() throws SQLException {
    requireOpen();
    return updateCount;
  }

  @Override
  public void close() {
    closed = true;
    canceller.close();
    dropResults();
    connection.forget(this);
  }

  @Override
  public void cancel() throws SQLException {
    requireOpen();
    canceller.request();
  }

  @Override
  public void setQueryTimeout(int seconds) throws SQLException {
    Failures.requireNotNegative(seconds, "time-out");
    canceller.seconds = seconds;
  }

  @Override
  public void setFetchSize(int rows) throws SQLException {
    Failures.requireNotNegative(rows, "fetch size");
    fetchSize = rows;
  }

  @Override
  public void setLargeMaxRows(long rows) throws SQLException {
    Failures.requireNotNegative(rows, "limit of rows");
    maxRows = rows;
  }

  @Override
  public void setMaxFieldSize(int bytes) throws SQLException {
    if (bytes != 0) throw Failures.unsupported("cutting fields short");
  }

  @Override
  public void setFetchDirection(int direction) throws SQLException {
    ForwardResultSet.requireForward(direction);
  }

  static int narrowed(long count) {
    return (int) Math.min(count, Integer.MAX_VALUE);
  }

  static SQLException noKeys() {
    return Failures.unsupported("generated keys");
  }

  static void requireNoKeys(int keys) throws SQLException {
    if (keys != NO_GENERATED_KEYS) throw noKeys();
  }

  @Override
  public boolean execute(String text, int keys) throws SQLException {
    requireNoKeys(keys);
    return execute(text);
  }

  @Override
  public int executeUpdate(String text, int keys) throws SQLException {
    requireNoKeys(keys);
    return executeUpdate(text);
  }

  @Override
  public int[] executeBatch() throws SQLException {
    return Arrays.stream(executeLargeBatch()).mapToInt(SplStatement::narrowed).toArray();
  }

  @Override
  public ResultSet executeQuery(String text) throws SQLException { return queryResult(execute(text)); }
  @Override
  public int executeUpdate(String text) throws SQLException { return narrowed(executeLargeUpdate(text)); }
  @Override public int getUpdateCount() throws SQLException { return narrowed(getLargeUpdateCount()); }
  @Override
  public boolean getMoreResults() throws SQLException { return getMoreResults(CLOSE_CURRENT_RESULT); }
  @Override public void clearBatch() { batch.clear(); }
  @Override public boolean isClosed() { return closed; }
  @Override public Connection getConnection() { return connection; }
  @Override public int getQueryTimeout() { return canceller.seconds; }
  @Override public int getFetchSize() { return fetchSize; }
  @Override public int getMaxRows() { return narrowed(maxRows); }
  @Override public long getLargeMaxRows() { return maxRows; }
  @Override public void setMaxRows(int rows) throws SQLException { setLargeMaxRows(rows); }
  @Override public void closeOnCompletion() { closesOnCompletion = true; }
  @Override public boolean isCloseOnCompletion() { return closesOnCompletion; }
  @Override public void setPoolable(boolean poolable) { this.poolable = poolable; }
  @Override public boolean isPoolable() { return poolable; }
  @Override public int getMaxFieldSize() { return 0; }
  @Override public int getFetchDirection() { return ResultSet.FETCH_FORWARD; }
  @Override public int getResultSetType() { return ResultSet.TYPE_FORWARD_ONLY; }
  @Override public int getResultSetConcurrency() { return ResultSet.CONCUR_READ_ONLY; }
  @Override public int getResultSetHoldability() { return ResultSet.HOLD_CURSORS_OVER_COMMIT; }
  @Override public SQLWarning getWarnings() { return null; }
  @Override public void clearWarnings() {}
  @Override public void setEscapeProcessing(boolean enable) {}
  @Override public void setCursorName(String name) {}
  @Override public ResultSet getGeneratedKeys() throws SQLException { throw noKeys(); }
  @Override public boolean execute(String text, int[] keys) throws SQLException { throw noKeys(); }
  @Override public boolean execute(String text, String[] keys) throws SQLException { throw noKeys(); }
  @Override public int executeUpdate(String text, int[] keys) throws SQLException { throw noKeys(); }
  @Override public int executeUpdate(String text, String[] keys) throws SQLException { throw noKeys(); }
}
