package esplanade.jdbc;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.Arrays;

/** One field of a batch of rows. Its values are those that Wire reads. */
abstract class Column implements AutoCloseable {
  final Kind kind;

  private Column(Kind kind) {
    this.kind = kind;
  }

  /** src/main/cpp/batch.h gives the layout. */
  static Column read(ByteBuffer in, int rows) {
    Kind kind = Kind.numbered(in.get());
    if (kind == Kind.NULL) return of(new Object[rows]);
    return kind == Kind.SEQUENCE ? new Remote(in.getLong()) : new Packed(kind, in, rows);
  }

  static Column of(Object... values) {
    Kind kind = Kind.NULL;
    for (Object value : values) kind = kind.with(Kind.of(value));
    return new Column(kind) {
      @Override
      Object get(int row) {
        return values[row];
      }

      @Override
      int places() {
        return Arrays.stream(values).mapToInt(it -> it instanceof BigDecimal ? ((BigDecimal) it).scale() : 0)
            .reduce(0, Math::max);
      }
    };
  }

  abstract Object get(int row) throws SQLException;

  /** Of its decimals. */
  int places() {
    return 0;
  }

  @Override
  public void close() {}

  /** Values of one kind, read in place from the bytes of their batch. */
  static final class Packed extends Column {
    private final ByteBuffer bytes;
    private final int places;
    // Where each part starts. There are no flags if nothing is null.
    private final int nullFlags;
    private final int values;
    private final int texts;

    private Packed(Kind kind, ByteBuffer in, int rows) {
      super(kind);
      bytes = in;
      nullFlags = in.get() != 0 ? skip(rows) : -1;
      places = kind == Kind.DECIMAL ? in.getInt() : 0;
      boolean sized = kind == Kind.TEXT || kind == Kind.BLOB;
      values = skip(width(kind) * (sized ? rows + 1 : rows));
      texts = skip(sized ? in.getInt(values + 4 * rows) : 0);
    }

    private static int width(Kind kind) {
      switch (kind) {
        case BOOL: return 1;
        case LONG: case DOUBLE: case DATETIME: return 8;
        case DECIMAL: return 16;
        default: return 4;
      }
    }

    private int skip(int size) {
      Buffer buffer = bytes;
      return buffer.position(buffer.position() + size).position() - size;
    }

    boolean isNull(int row) {
      return nullFlags >= 0 && bytes.get(nullFlags + row) != 0;
    }

    int intAt(int row) {
      return bytes.getInt(values + 4 * row);
    }

    long longAt(int row) {
      return bytes.getLong(values + 8 * row);
    }

    double doubleAt(int row) {
      return bytes.getDouble(values + 8 * row);
    }

    String textAt(int row) {
      int begin = intAt(row);
      return new String(bytes.array(), texts + begin, intAt(row + 1) - begin, StandardCharsets.UTF_8);
    }

    private BigDecimal decimalAt(int row) {
      long low = longAt(2 * row);
      long high = longAt(2 * row + 1);
      if (high == low >> 63) return BigDecimal.valueOf(low, places);
      return new BigDecimal(new BigInteger(ByteBuffer.allocate(16).putLong(high).putLong(low).array()), places);
    }

    @Override
    Object get(int row) {
      if (isNull(row)) return null;
      switch (kind) {
        case BOOL: return bytes.get(values + row) != 0;
        case DOUBLE: return doubleAt(row);
        case DECIMAL: return decimalAt(row);
        case TEXT: return textAt(row);
        case BLOB: return Arrays.copyOfRange(bytes.array(), texts + intAt(row), texts + intAt(row + 1));
        case LONG: case DATETIME: return Wire.ofInteger(kind, longAt(row));
        default: return Wire.ofInteger(kind, intAt(row));
      }
    }

    @Override
    int places() {
      return places;
    }
  }

  /** Values that stay in the engine until they are asked for. */
  private static final class Remote extends Column {
    private final Handle members;

    Remote(long address) {
      super(Kind.SEQUENCE);
      members = new Handle(address, Native::freeValue);
    }

    @Override
    Object get(int row) throws SQLException {
      return Wire.read(Wire.over(members.use(address -> Native.member(address, row))));
    }

    @Override
    public void close() {
      members.close();
    }
  }
}
