package esplanade.jdbc;

import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Values as the bytes that cross to native code. src/main/cpp/wire.h gives the layout. */
final class Wire {
  private static final int DEEPEST = 64;
  private static final int NANOS_IN_A_MILLI = 1_000_000;

  private ByteBuffer out = over(new byte[64]);

  static ByteBuffer over(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder());
  }

  static byte[] utf8(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  /** Dates and times are java.time's local ones, a sequence is a List, and a record a Map. */
  static Object read(ByteBuffer in) {
    return read(Kind.numbered(in.get()), in);
  }

  static Object read(Kind kind, ByteBuffer in) {
    switch (kind) {
      case NULL: return null;
      case DOUBLE: return in.getDouble();
      case DECIMAL: return new BigDecimal(readText(in));
      case BLOB: return readBytes(in);
      case TEXT: case CURSOR: case HANDLE: return readText(in);
      case SEQUENCE: case TABLE: return readList(in);
      case RECORD:
        Map<String, Object> fields = new LinkedHashMap<>();
        for (int left = in.getInt(); left > 0; left--) fields.put(readText(in), read(in));
        return fields;
      default: return ofInteger(kind, in.getLong());
    }
  }

  static List<Object> readList(ByteBuffer in) {
    List<Object> members = new ArrayList<>();
    for (int left = in.getInt(); left > 0; left--) members.add(read(in));
    return members;
  }

  static String readText(ByteBuffer in) {
    return new String(readBytes(in), StandardCharsets.UTF_8);
  }

  private static byte[] readBytes(ByteBuffer in) {
    byte[] bytes = new byte[in.getInt()];
    in.get(bytes);
    return bytes;
  }

  static Object ofInteger(Kind kind, long number) {
    switch (kind) {
      case BOOL: return number != 0;
      case INT: return (int) number;
      case DATE: return LocalDate.ofEpochDay(number);
      case TIME: return LocalTime.ofNanoOfDay(number * NANOS_IN_A_MILLI);
      case DATETIME:
        return LocalDateTime.ofEpochSecond(Math.floorDiv(number, 1000L),
            (int) Math.floorMod(number, 1000L) * NANOS_IN_A_MILLI, ZoneOffset.UTC);
      default: return number;
    }
  }

  /** The bytes may have unused room at their end. */
  byte[] bytes() {
    return out.array();
  }

  /** Writes their count, and each. */
  Wire all(Collection<?> values) throws SQLException {
    return all(values.toArray(), 0);
  }

  Wire value(Object value) throws SQLException {
    write(value, 0);
    return this;
  }

  private Wire all(Object array, int depth) throws SQLException {
    int length = Array.getLength(array);
    room(0).putInt(length);
    for (int i = 0; i < length; i++) write(Array.get(array, i), depth);
    return this;
  }

  private void write(Object given, int depth) throws SQLException {
    if (depth > DEEPEST) throw Failures.misuse("the value holds itself, or nests over " + DEEPEST + " deep");
    Object value = Conversions.fromJdbc(given);
    if (value == null) {
      start(Kind.NULL);
    } else if (value instanceof Integer) {
      start(Kind.INT).putLong((Integer) value);
    } else if (value instanceof Long) {
      start(Kind.LONG).putLong((Long) value);
    } else if (value instanceof Double) {
      start(Kind.DOUBLE).putDouble((Double) value);
    } else if (value instanceof Boolean) {
      start(Kind.BOOL).putLong((Boolean) value ? 1 : 0);
    } else if (value instanceof String || value instanceof BigDecimal) {
      start(value instanceof String ? Kind.TEXT : Kind.DECIMAL);
      sized(utf8(value.toString()));
    } else if (value instanceof byte[]) {
      start(Kind.BLOB);
      sized((byte[]) value);
    } else if (value instanceof LocalDate) {
      start(Kind.DATE).putLong(((LocalDate) value).toEpochDay());
    } else if (value instanceof LocalTime) {
      start(Kind.TIME).putLong(((LocalTime) value).toNanoOfDay() / NANOS_IN_A_MILLI);
    } else if (value instanceof LocalDateTime) {
      start(Kind.DATETIME).putLong(millisOf((LocalDateTime) value));
    } else {
      writeContainer(value, depth + 1);
    }
  }

  private void writeContainer(Object value, int depth) throws SQLException {
    if (value instanceof Map) {
      Object[] fields = ((Map<?, ?>) value).entrySet().toArray();
      start(Kind.RECORD).putInt(fields.length);
      for (Object field : fields) {
        String name = String.valueOf(((Map.Entry<?, ?>) field).getKey());
        if (name.indexOf('\0') >= 0) throw Failures.misuse("a field's name cannot hold a zero character");
        sized(utf8(name));
        write(((Map.Entry<?, ?>) field).getValue(), depth);
      }
    } else if (value instanceof Collection || value.getClass().isArray()) {
      start(Kind.SEQUENCE);
      all(value instanceof Collection ? ((Collection<?>) value).toArray() : value, depth);
    } else {
      throw Failures.misuse("SPL has no value for a " + value.getClass().getName()
          + ". Pass a number, text, a date or time, bytes, a list, an array or a map.");
    }
  }

  private static long millisOf(LocalDateTime time) throws SQLException {
    try {
      return time.toInstant(ZoneOffset.UTC).toEpochMilli();
    } catch (ArithmeticException e) {
      throw Failures.outOfRange(time);
    }
  }

  private ByteBuffer start(Kind kind) {
    return room(0).put((byte) kind.ordinal());
  }

  private void sized(byte[] bytes) {
    room(bytes.length).putInt(bytes.length).put(bytes);
  }

  /** Makes room for that many bytes, a kind and a number. */
  private ByteBuffer room(int size) {
    long needed = out.position() + 16L + size;
    if (needed > out.capacity()) {
      out = over(new byte[(int) Math.min(2 * needed, Integer.MAX_VALUE - 8)]).put(out.array(), 0, out.position());
    }
    return out;
  }
}
