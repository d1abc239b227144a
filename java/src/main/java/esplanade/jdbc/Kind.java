package esplanade.jdbc;

import java.math.BigDecimal;
import java.sql.Date;
import java.sql.JDBCType;
import java.sql.Time;
import java.sql.Timestamp;

/** The C API's spl_type, in its order, with what JDBC calls a column of each. */
enum Kind {
  NULL(JDBCType.NULL, Object.class, 0),
  BOOL(JDBCType.BOOLEAN, Boolean.class, 1),
  INT(JDBCType.INTEGER, Integer.class, 10),
  LONG(JDBCType.BIGINT, Long.class, 19),
  DOUBLE(JDBCType.DOUBLE, Double.class, 17),
  DECIMAL(JDBCType.DECIMAL, BigDecimal.class, 38),
  DATE(JDBCType.DATE, Date.class, 10),
  TIME(JDBCType.TIME, Time.class, 12),
  DATETIME(JDBCType.TIMESTAMP, Timestamp.class, 23),
  TEXT(JDBCType.VARCHAR, String.class, 0),
  BLOB(JDBCType.VARBINARY, byte[].class, 0),
  /** As the kind of a column: containers, or values of several kinds. */
  SEQUENCE,
  RECORD,
  TABLE,
  CURSOR,
  HANDLE;

  private static final Kind[] ALL = values();

  final JDBCType type;
  final Class<?> javaClass;
  /** Zero if there is no bound. */
  final int precision;

  Kind() {
    this(JDBCType.JAVA_OBJECT, Object.class, 0);
  }

  Kind(JDBCType type, Class<?> javaClass, int precision) {
    this.type = type;
    this.javaClass = javaClass;
    this.precision = precision;
  }

  static Kind numbered(int number) {
    return ALL[number];
  }

  /** Of a value that Wire has read. */
  static Kind of(Object value) {
    if (value == null) return NULL;
    Class<?> given = Conversions.toJdbc(value).getClass();
    for (Kind kind : ALL) {
      if (kind.javaClass == given) return kind;
    }
    return SEQUENCE;
  }

  boolean isNumber() {
    return compareTo(INT) >= 0 && compareTo(DECIMAL) <= 0;
  }

  /** The kind of a column that has values of both. */
  Kind with(Kind other) {
    boolean akin = this == other || this == NULL || other == NULL || (isNumber() && other.isNumber())
        || (this == DATE && other == DATETIME) || (this == DATETIME && other == DATE);
    return !akin ? SEQUENCE : compareTo(other) > 0 ? this : other;
  }
}
