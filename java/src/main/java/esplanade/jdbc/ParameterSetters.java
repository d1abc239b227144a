package esplanade.jdbc;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.math.BigDecimal;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Date;
import java.sql.NClob;
import java.sql.PreparedStatement;
import java.sql.Ref;
import java.sql.RowId;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.Calendar;

/** The setters of a prepared statement, all in terms of setObject. */
interface ParameterSetters extends PreparedStatement {
  /** As the length of a stream. */
  long ALL = Long.MAX_VALUE;

  @Override
  default void setObject(int n, Object x, int type) throws SQLException {
    setObject(n, Conversions.toSqlType(type, Conversions.fromJdbc(x)));
  }

  @Override
  default void setBinaryStream(int n, InputStream x, long length) throws SQLException {
    setObject(n, x == null ? null : bytesOf(x, length));
  }

  @Override
  default void setAsciiStream(int n, InputStream x, long length) throws SQLException {
    setObject(n, x == null ? null : new String(bytesOf(x, length), StandardCharsets.UTF_8));
  }

  @Override
  default void setCharacterStream(int n, Reader x, long length) throws SQLException {
    setObject(n, x == null ? null : textOf(x, length));
  }

  static byte[] bytesOf(InputStream in, long most) throws SQLException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      for (int next; bytes.size() < most && (next = in.read()) >= 0;) bytes.write(next);
    } catch (IOException e) {
      throw new SQLException("cannot read the parameter: " + e, e);
    }
    return bytes.toByteArray();
  }

  static String textOf(Reader in, long most) throws SQLException {
    StringBuilder text = new StringBuilder();
    try {
      for (int next; text.length() < most && (next = in.read()) >= 0;) text.append((char) next);
    } catch (IOException e) {
      throw new SQLException("cannot read the parameter: " + e, e);
    }
    return text.toString();
  }

  @Override default void setDate(int n, Date x, Calendar zone) throws SQLException {
    setObject(n, x == null || zone == null ? x : Conversions.timeIn(zone, x).toLocalDate());
  }
  @Override default void setTime(int n, Time x, Calendar zone) throws SQLException {
    setObject(n, x == null || zone == null ? x : Conversions.timeIn(zone, x).toLocalTime());
  }
  @Override default void setTimestamp(int n, Timestamp x, Calendar zone) throws SQLException {
    setObject(n, x == null || zone == null ? x : Conversions.timeIn(zone, x));
  }
  @Override default void setObject(int n, Object x, int type, int scale) throws SQLException { setObject(n, x, type); }
  @Override default void setNull(int n, int type) throws SQLException { setObject(n, null); }
  @Override default void setNull(int n, int type, String name) throws SQLException { setObject(n, null); }
  @Override default void setBoolean(int n, boolean x) throws SQLException { setObject(n, x); }
  @Override default void setByte(int n, byte x) throws SQLException { setObject(n, x); }
  @Override default void setShort(int n, short x) throws SQLException { setObject(n, x); }
  @Override default void setInt(int n, int x) throws SQLException { setObject(n, x); }
  @Override default void setLong(int n, long x) throws SQLException { setObject(n, x); }
  @Override default void setFloat(int n, float x) throws SQLException { setObject(n, x); }
  @Override default void setDouble(int n, double x) throws SQLException { setObject(n, x); }
  @Override default void setBigDecimal(int n, BigDecimal x) throws SQLException { setObject(n, x); }
  @Override default void setString(int n, String x) throws SQLException { setObject(n, x); }
  @Override default void setDate(int n, Date x) throws SQLException { setObject(n, x); }
  @Override default void setTime(int n, Time x) throws SQLException { setObject(n, x); }
  @Override default void setTimestamp(int n, Timestamp x) throws SQLException { setObject(n, x); }
  @Override default void setBlob(int n, Blob x) throws SQLException { setObject(n, x); }
  @Override default void setClob(int n, Clob x) throws SQLException { setObject(n, x); }
  @Override default void setNClob(int n, NClob x) throws SQLException { setObject(n, x); }
  @Override default void setArray(int n, Array x) throws SQLException { setObject(n, x); }
  @Override default void setRef(int n, Ref x) throws SQLException { setObject(n, x); }
  @Override default void setRowId(int n, RowId x) throws SQLException { setObject(n, x); }
  @Override default void setSQLXML(int n, SQLXML x) throws SQLException { setObject(n, x); }
  @Override default void setURL(int n, URL x) throws SQLException { setObject(n, x); }
  @Override default void setBytes(int n, byte[] x) throws SQLException { setObject(n, x == null ? null : x.clone()); }
  @Override default void setNString(int n, String x) throws SQLException { setObject(n, x); }
  @Override default void setAsciiStream(int n, InputStream x) throws SQLException { setAsciiStream(n, x, ALL); }
  @Override default void setAsciiStream(int n, InputStream x, int length) throws SQLException {
    setAsciiStream(n, x, (long) length);
  }
  @Override default void setBinaryStream(int n, InputStream x) throws SQLException { setBinaryStream(n, x, ALL); }
  @Override default void setBinaryStream(int n, InputStream x, int length) throws SQLException {
    setBinaryStream(n, x, (long) length);
  }
  @Override default void setCharacterStream(int n, Reader x) throws SQLException { setCharacterStream(n, x, ALL); }
  @Override default void setCharacterStream(int n, Reader x, int length) throws SQLException {
    setCharacterStream(n, x, (long) length);
  }
  @Override default void setNCharacterStream(int n, Reader x) throws SQLException { setCharacterStream(n, x, ALL); }
  @Override default void setNCharacterStream(int n, Reader x, long length) throws SQLException {
    setCharacterStream(n, x, length);
  }
  @Override default void setBlob(int n, InputStream x) throws SQLException { setBinaryStream(n, x, ALL); }
  @Override
  default void setBlob(int n, InputStream x, long length) throws SQLException { setBinaryStream(n, x, length); }
  @Override default void setClob(int n, Reader x) throws SQLException { setCharacterStream(n, x, ALL); }
  @Override default void setClob(int n, Reader x, long length) throws SQLException { setCharacterStream(n, x, length); }
  @Override default void setNClob(int n, Reader x) throws SQLException { setCharacterStream(n, x, ALL); }
  @Override
  default void setNClob(int n, Reader x, long length) throws SQLException { setCharacterStream(n, x, length); }
  @Deprecated
  @Override default void setUnicodeStream(int n, InputStream x, int length) throws SQLException {
    throw Failures.unsupported("setUnicodeStream");
  }
}
