package esplanade.jdbc;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.charset.StandardCharsets;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Date;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.Temporal;
import java.util.Calendar;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Between the classes that Wire knows and those that applications pass and ask for. */
final class Conversions {
  private static final LocalDate EPOCH = LocalDate.ofEpochDay(0);
  private static final Map<Class<?>, Function<Object, Object>> READERS = new HashMap<>();

  static {
    READERS.put(String.class, Conversions::text);
    reads(Boolean.class, boolean.class, Conversions::truth);
    reads(Byte.class, byte.class, value -> whole(value).byteValueExact());
    reads(Short.class, short.class, value -> whole(value).shortValueExact());
    reads(Integer.class, int.class, value -> whole(value).intValueExact());
    reads(Long.class, long.class, value -> whole(value).longValueExact());
    reads(Float.class, float.class, value -> bounded(value, number(value).floatValue()));
    reads(Double.class, double.class, value -> bounded(value, number(value).doubleValue()));
    READERS.put(BigInteger.class, value -> whole(value).toBigInteger());
    READERS.put(BigDecimal.class, Conversions::decimal);
    READERS.put(LocalDate.class, value -> dateTime(value).toLocalDate());
    READERS.put(LocalTime.class, Conversions::time);
    READERS.put(LocalDateTime.class, Conversions::dateTime);
    READERS.put(Date.class, value -> toJdbc(dateTime(value).toLocalDate()));
    READERS.put(Time.class, value -> toJdbc(time(value)));
    READERS.put(Timestamp.class, value -> toJdbc(dateTime(value)));
    READERS.put(Instant.class, value -> dateTime(value).atZone(ZoneId.systemDefault()).toInstant());
    READERS.put(OffsetDateTime.class, value -> dateTime(value).atZone(ZoneId.systemDefault()).toOffsetDateTime());
    READERS.put(byte[].class, value -> value instanceof byte[] ? value : Wire.utf8((String) value));
  }

  private Conversions() {}

  private static void reads(Class<?> boxed, Class<?> primitive, Function<Object, Object> reader) {
    READERS.put(boxed, reader);
    READERS.put(primitive, reader);
  }

  /** What getObject gives. */
  static Object toJdbc(Object value) {
    if (value instanceof Number || value instanceof String) return value;
    if (value instanceof LocalDate) return Date.valueOf((LocalDate) value);
    if (value instanceof LocalDateTime) return Timestamp.valueOf((LocalDateTime) value);
    if (value instanceof LocalTime) return new Time(Timestamp.valueOf(EPOCH.atTime((LocalTime) value)).getTime());
    if (value instanceof List) return ((List<?>) value).stream().map(Conversions::toJdbc).collect(Collectors.toList());
    if (!(value instanceof Map)) return value;
    Map<Object, Object> fields = new LinkedHashMap<>(((Map<?, ?>) value));
    fields.replaceAll((name, field) -> toJdbc(field));
    return fields;
  }

  /** The nearest that Wire can write. An instant becomes the time on this JVM's clocks. */
  static Object fromJdbc(Object value) throws SQLException {
    if (value == null || value instanceof Integer || value instanceof String) return value;
    if (value instanceof Short || value instanceof Byte) return ((Number) value).intValue();
    if (value instanceof Float) return Double.valueOf(value.toString());
    if (value instanceof BigInteger) return new BigDecimal((BigInteger) value);
    if (value instanceof CharSequence || value instanceof Character || value instanceof UUID) return value.toString();
    if (value instanceof Date) return ((Date) value).toLocalDate();
    if (value instanceof java.util.Date) {
      LocalDateTime time = new Timestamp(((java.util.Date) value).getTime()).toLocalDateTime();
      return value instanceof Time ? time.toLocalTime() : time;
    }
    if (value instanceof Instant || value instanceof OffsetDateTime || value instanceof ZonedDateTime) {
      try {
        return LocalDateTime.ofInstant(Instant.from((Temporal) value), ZoneId.systemDefault());
      } catch (DateTimeException e) {
        throw Failures.outOfRange(value);
      }
    }
    if (value instanceof Array) return ((Array) value).getArray();
    if (value instanceof Blob) return ((Blob) value).getBytes(1, Math.toIntExact(((Blob) value).length()));
    if (value instanceof Clob) return ((Clob) value).getSubString(1, Math.toIntExact(((Clob) value).length()));
    return value;
  }

  /** Null stays null. A fraction is cut off for a whole number, but nothing overflows. */
  @SuppressWarnings("unchecked")
  static <T> T to(Class<T> type, Object value) throws SQLException {
    if (value == null) return null;
    try {
      Function<Object, Object> reader = READERS.get(type);
      return reader != null ? (T) reader.apply(value) : type.cast(toJdbc(value));
    } catch (ArithmeticException | ClassCastException | DateTimeException | IllegalArgumentException e) {
      String shown = text(value);
      throw new SQLDataException(
          shown.substring(0, Math.min(shown.length(), 60)) + " cannot be read as " + type.getSimpleName(),
          e instanceof ArithmeticException ? "22003" : "22018", e);
    }
  }

  /** As the kind that a constant of java.sql.Types names. Other types leave the value as it is. */
  static Object toSqlType(int type, Object value) throws SQLException {
    for (Kind kind : Kind.values()) {
      if (kind.type.getVendorTypeNumber() == type) return to(kind.javaClass, value);
    }
    return type == Types.NUMERIC ? to(BigDecimal.class, value) : value;
  }

  /** The instant at which the calendar's zone shows that time. */
  static long millisIn(Calendar calendar, Object value) throws SQLException {
    LocalDateTime time = value instanceof LocalTime ? EPOCH.atTime((LocalTime) value) : to(LocalDateTime.class, value);
    return time.atZone(calendar.getTimeZone().toZoneId()).toInstant().toEpochMilli();
  }

  /** What the calendar's zone shows at that instant. */
  static LocalDateTime timeIn(Calendar calendar, java.util.Date instant) {
    return LocalDateTime.ofInstant(Instant.ofEpochMilli(instant.getTime()), calendar.getTimeZone().toZoneId());
  }

  private static String text(Object value) {
    if (value instanceof BigDecimal) return ((BigDecimal) value).toPlainString();
    if (value instanceof byte[]) return new String((byte[]) value, StandardCharsets.UTF_8);
    if (value instanceof LocalTime) return DateTimeFormatter.ISO_LOCAL_TIME.format((LocalTime) value);
    if (value instanceof LocalDateTime) return ((LocalDateTime) value).toLocalDate() + " " + text(time(value));
    return value instanceof LocalDate ? value.toString() : toJdbc(value).toString();
  }

  private static boolean truth(Object value) {
    if ("true".equals(value) || "false".equals(value)) return "true".equals(value);
    return value instanceof Boolean ? (Boolean) value : number(value).doubleValue() != 0;
  }

  private static Number number(Object value) {
    if (value instanceof Boolean) return (Boolean) value ? 1 : 0;
    return value instanceof String ? new BigDecimal(((String) value).trim()) : (Number) value;
  }

  /** Only an infinite value may give an infinite result. */
  private static Number bounded(Object value, Number result) {
    boolean isInfinite = value instanceof Double && ((Double) value).isInfinite();
    if (Double.isInfinite(result.doubleValue()) && !isInfinite) throw new ArithmeticException("overflow");
    return result;
  }

  private static BigDecimal decimal(Object value) {
    return value instanceof BigDecimal ? (BigDecimal) value : new BigDecimal(number(value).toString());
  }

  private static BigDecimal whole(Object value) {
    BigDecimal decimal = decimal(value);
    // Rescaling text such as 1e999999999 would take hours.
    if (Math.abs(decimal.scale()) > 10_000) throw new ArithmeticException("the exponent is out of range");
    return decimal.setScale(0, RoundingMode.DOWN);
  }

  private static LocalTime time(Object value) {
    if (value instanceof String && ((String) value).indexOf('-') < 0) return LocalTime.parse((String) value);
    return value instanceof LocalTime ? (LocalTime) value : dateTime(value).toLocalTime();
  }

  private static LocalDateTime dateTime(Object value) {
    if (value instanceof String) {
      String text = ((String) value).trim().replace(' ', 'T');
      return text.indexOf('T') < 0 ? LocalDate.parse(text).atStartOfDay() : LocalDateTime.parse(text);
    }
    return value instanceof LocalDate ? ((LocalDate) value).atStartOfDay() : (LocalDateTime) value;
  }
}
