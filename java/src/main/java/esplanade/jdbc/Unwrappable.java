package esplanade.jdbc;

import java.sql.SQLException;
import java.sql.Wrapper;

/** For the driver's objects, none of which wraps another. */
abstract class Unwrappable implements Wrapper {
  @Override
  public final <T> T unwrap(Class<T> type) throws SQLException {
    if (!isWrapperFor(type)) throw Failures.misuse("this is no " + type);
    return type.cast(this);
  }

  @Override
  public final boolean isWrapperFor(Class<?> type) {
    return type != null && type.isInstance(this);
  }
}
