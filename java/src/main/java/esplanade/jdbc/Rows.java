package esplanade.jdbc;

import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** One result of a script: a scalar, or a sequence or cursor that stays in the engine. */
final class Rows implements AutoCloseable {
  private static final long CURSOR = -1;

  /** Null for a scalar. */
  private final Handle handle;
  private final long length;
  final Object scalar;

  private Rows(Handle handle, long length, Object scalar) {
    this.handle = handle;
    this.length = length;
    this.scalar = scalar;
  }

  static Rows none() {
    return new Rows(null, 0, null);
  }

  /** Reads what Native.run gives. */
  static List<Rows> read(byte[] bytes) {
    ByteBuffer in = Wire.over(bytes);
    List<Rows> results = new ArrayList<>(1);
    for (int left = in.getInt(); left > 0; left--) {
      Kind kind = Kind.numbered(in.get());
      if (kind == Kind.TABLE || kind == Kind.CURSOR) {
        Handle handle = new Handle(in.getLong(), Native::freeValue);
        results.add(new Rows(handle, kind == Kind.CURSOR ? CURSOR : in.getLong(), null));
      } else {
        results.add(kind == Kind.NULL ? none() : new Rows(null, 1, Wire.read(kind, in)));
      }
    }
    return results;
  }

  boolean isNull() {
    return handle == null && scalar == null;
  }

  boolean isCursor() {
    return length == CURSOR;
  }

  boolean endsAt(long row) {
    return !isCursor() && row >= length;
  }

  /** A cursor ignores {@code begin}. The batch has the given names or, if they are null, its own. */
  synchronized Batch batch(long begin, int most, List<String> names) throws SQLException {
    if (handle == null) return begin < length ? Batch.ofValues(scalar) : Batch.ofValues();
    int count = isCursor() ? most : (int) Math.min(most, length - begin);
    Batch batch = Batch.read(handle.use(address -> Native.batch(address, begin, count)));
    try {
      if (names == null || !names.isEmpty()) batch = batch.withRecordsSpread();
      return names == null ? batch : batch.withNames(names);
    } catch (SQLException e) {
      batch.close();
      throw e;
    }
  }

  /** Each as it is, where a batch would widen numbers to one type. */
  List<Object> members() throws SQLException {
    List<Object> members = new ArrayList<>();
    while (members.size() < length) {
      members.add(Wire.read(Wire.over(handle.use(address -> Native.member(address, members.size())))));
    }
    return members;
  }

  @Override
  public void close() {
    if (handle != null) handle.close();
  }
}
