package esplanade.jdbc;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.net.URL;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Date;
import java.sql.NClob;
import java.sql.Ref;
import java.sql.RowId;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Calendar;
import java.util.Map;
import javax.sql.rowset.serial.SerialBlob;
import javax.sql.rowset.serial.SerialClob;

/** The getters of a result set, all in terms of one. */
interface ColumnGetters extends ForwardResultSet {
  /** As Wire reads it. */
  Object value(int column) throws SQLException;

  default <T> T converted(Object value, Class<T> type, T forNull) throws SQLException {
    return value == null ? forNull : Conversions.to(type, value);
  }

  @Override
  default <T> T getObject(int column, Class<T> type) throws SQLException {
    if (type == null) throw Failures.misuse("the class is null");
    return Conversions.to(type, value(column));
  }

  @Deprecated
  @Override
  default BigDecimal getBigDecimal(int column, int scale) throws SQLException {
    return value(column) == null ? null : getBigDecimal(column).setScale(scale, RoundingMode.HALF_UP);
  }

  @Override
  default Date getDate(int column, Calendar zone) throws SQLException {
    if (zone == null || value(column) == null) return getDate(column);
    return new Date(Conversions.millisIn(zone, getObject(column, LocalDate.class)));
  }

  @Override
  default Time getTime(int column, Calendar zone) throws SQLException {
    if (zone == null || value(column) == null) return getTime(column);
    return new Time(Conversions.millisIn(zone, getObject(column, LocalTime.class)));
  }

  @Override
  default Timestamp getTimestamp(int column, Calendar zone) throws SQLException {
    if (zone == null || value(column) == null) return getTimestamp(column);
    return new Timestamp(Conversions.millisIn(zone, getObject(column, LocalDateTime.class)));
  }

  @Override default Object getObject(int column) throws SQLException { return Conversions.toJdbc(value(column)); }
  @Override
  default boolean getBoolean(int column) throws SQLException { return converted(value(column), Boolean.class, false); }
  @Override
  default byte getByte(int column) throws SQLException { return converted(value(column), Byte.class, (byte) 0); }
  @Override
  default short getShort(int column) throws SQLException { return converted(value(column), Short.class, (short) 0); }
  @Override default float getFloat(int column) throws SQLException { return converted(value(column), Float.class, 0f); }
  @Override
  default BigDecimal getBigDecimal(int column) throws SQLException { return getObject(column, BigDecimal.class); }
  @Override default Date getDate(int column) throws SQLException { return getObject(column, Date.class); }
  @Override default Time getTime(int column) throws SQLException { return getObject(column, Time.class); }
  @Override
  default Timestamp getTimestamp(int column) throws SQLException { return getObject(column, Timestamp.class); }
  @Override default byte[] getBytes(int column) throws SQLException { return getObject(column, byte[].class); }
  @Override default String getNString(int column) throws SQLException { return getString(column); }
  @Override
  default Object getObject(int column, Map<String, Class<?>> types) throws SQLException { return getObject(column); }
  @Override default InputStream getBinaryStream(int column) throws SQLException {
    return value(column) == null ? null : new ByteArrayInputStream(getBytes(column));
  }
  @Override default InputStream getAsciiStream(int column) throws SQLException { return getBinaryStream(column); }
  @Override default Reader getCharacterStream(int column) throws SQLException {
    return value(column) == null ? null : new StringReader(getString(column));
  }
  @Override default Reader getNCharacterStream(int column) throws SQLException { return getCharacterStream(column); }
  @Override default Blob getBlob(int column) throws SQLException {
    return value(column) == null ? null : new SerialBlob(getBytes(column));
  }
  @Override default Clob getClob(int column) throws SQLException {
    return value(column) == null ? null : new SerialClob(getString(column).toCharArray());
  }

  static SQLException noSuchType() {
    return Failures.unsupported("that type. Use getObject, which gives a sequence as a List.");
  }

  @Override default Ref getRef(int column) throws SQLException { throw noSuchType(); }
  @Override default Array getArray(int column) throws SQLException { throw noSuchType(); }
  @Override default URL getURL(int column) throws SQLException { throw noSuchType(); }
  @Override default RowId getRowId(int column) throws SQLException { throw noSuchType(); }
  @Override default NClob getNClob(int column) throws SQLException { throw noSuchType(); }
  @Override default SQLXML getSQLXML(int column) throws SQLException { throw noSuchType(); }
  @Deprecated
  @Override default InputStream getUnicodeStream(int column) throws SQLException { throw noSuchType(); }

  @Override default String getString(String c) throws SQLException { return getString(findColumn(c)); }
  @Override default boolean getBoolean(String c) throws SQLException { return getBoolean(findColumn(c)); }
  @Override default byte getByte(String c) throws SQLException { return getByte(findColumn(c)); }
  @Override default short getShort(String c) throws SQLException { return getShort(findColumn(c)); }
  @Override default int getInt(String c) throws SQLException { return getInt(findColumn(c)); }
  @Override default long getLong(String c) throws SQLException { return getLong(findColumn(c)); }
  @Override default float getFloat(String c) throws SQLException { return getFloat(findColumn(c)); }
  @Override default double getDouble(String c) throws SQLException { return getDouble(findColumn(c)); }
  @Override default BigDecimal getBigDecimal(String c) throws SQLException { return getBigDecimal(findColumn(c)); }
  @Override default Date getDate(String c) throws SQLException { return getDate(findColumn(c)); }
  @Override default Time getTime(String c) throws SQLException { return getTime(findColumn(c)); }
  @Override default Timestamp getTimestamp(String c) throws SQLException { return getTimestamp(findColumn(c)); }
  @Override default Object getObject(String c) throws SQLException { return getObject(findColumn(c)); }
  @Override default Blob getBlob(String c) throws SQLException { return getBlob(findColumn(c)); }
  @Override default Clob getClob(String c) throws SQLException { return getClob(findColumn(c)); }
  @Override default Ref getRef(String c) throws SQLException { return getRef(findColumn(c)); }
  @Override default Array getArray(String c) throws SQLException { return getArray(findColumn(c)); }
  @Override default URL getURL(String c) throws SQLException { return getURL(findColumn(c)); }
  @Override default RowId getRowId(String c) throws SQLException { return getRowId(findColumn(c)); }
  @Override default NClob getNClob(String c) throws SQLException { return getNClob(findColumn(c)); }
  @Override default SQLXML getSQLXML(String c) throws SQLException { return getSQLXML(findColumn(c)); }
  @Override default byte[] getBytes(String c) throws SQLException { return getBytes(findColumn(c)); }
  @Override default String getNString(String c) throws SQLException { return getNString(findColumn(c)); }
  @Override default InputStream getBinaryStream(String c) throws SQLException { return getBinaryStream(findColumn(c)); }
  @Override default InputStream getAsciiStream(String c) throws SQLException { return getAsciiStream(findColumn(c)); }
  @Override
  default Reader getCharacterStream(String c) throws SQLException { return getCharacterStream(findColumn(c)); }
  @Override
  default Reader getNCharacterStream(String c) throws SQLException { return getNCharacterStream(findColumn(c)); }
  @Override default Date getDate(String c, Calendar zone) throws SQLException { return getDate(findColumn(c), zone); }
  @Override default Time getTime(String c, Calendar zone) throws SQLException { return getTime(findColumn(c), zone); }
  @Override default Timestamp getTimestamp(String c, Calendar zone) throws SQLException {
    return getTimestamp(findColumn(c), zone);
  }
  @Override
  default <T> T getObject(String c, Class<T> type) throws SQLException { return getObject(findColumn(c), type); }
  @Override default Object getObject(String c, Map<String, Class<?>> types) throws SQLException { return getObject(c); }
  @Deprecated
  @Override default BigDecimal getBigDecimal(String c, int scale) throws SQLException {
    return getBigDecimal(findColumn(c), scale);
  }
  @Deprecated
  @Override default InputStream getUnicodeStream(String c) throws SQLException { throw noSuchType(); }
}
