package esplanade.jdbc;

import java.sql.SQLException;
import java.util.function.LongConsumer;

/** A native handle that any thread may close. It is freed when the last call that uses it has returned. */
final class Handle implements AutoCloseable {
  /** Something done with an address. */
  interface Use<T> {
    T at(long address) throws SQLException;
  }

  private final long address;
  private final LongConsumer free;
  private int users;
  private boolean closed;

  Handle(long address, LongConsumer free) {
    this.address = address;
    this.free = free;
  }

  <T> T use(Use<T> use) throws SQLException {
    synchronized (this) {
      if (closed) throw Failures.closed("statement or its result");
      users++;
    }
    try {
      return use.at(address);
    } finally {
      boolean last;
      synchronized (this) {
        last = --users == 0 && closed;
      }
      if (last) free.accept(address);
    }
  }

  @Override
  public void close() {
    boolean last;
    synchronized (this) {
      last = !closed && users == 0;
      closed = true;
    }
    if (last) free.accept(address);
  }
}
