package esplanade.jdbc;

import java.io.InputStream;
import java.io.Reader;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Date;
import java.sql.NClob;
import java.sql.Ref;
import java.sql.ResultSet;
import java.sql.RowId;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;

/** The methods of a result set that neither scrolls nor changes. */
interface ForwardResultSet extends ResultSet {
  static SQLException noScrolling() {
    return Failures.unsupported("scrolling. Read the result forwards, or into a CachedRowSet.");
  }

  static SQLException noUpdates() {
    return Failures.unsupported("updating a result set");
  }

  static void requireForward(int direction) throws SQLException {
    if (direction != FETCH_FORWARD) throw noScrolling();
  }

  @Override default int getType() { return TYPE_FORWARD_ONLY; }
  @Override default int getConcurrency() { return CONCUR_READ_ONLY; }
  @Override default int getHoldability() { return HOLD_CURSORS_OVER_COMMIT; }
  @Override default int getFetchDirection() { return FETCH_FORWARD; }
  @Override default void setFetchDirection(int direction) throws SQLException { requireForward(direction); }
  @Override default SQLWarning getWarnings() { return null; }
  @Override default void clearWarnings() {}
  @Override default boolean rowUpdated() { return false; }
  @Override default boolean rowInserted() { return false; }
  @Override default boolean rowDeleted() { return false; }

  @Override default void beforeFirst() throws SQLException { throw noScrolling(); }
  @Override default void afterLast() throws SQLException { throw noScrolling(); }
  @Override default boolean first() throws SQLException { throw noScrolling(); }
  @Override default boolean last() throws SQLException { throw noScrolling(); }
  @Override default boolean previous() throws SQLException { throw noScrolling(); }
  @Override default boolean absolute(int row) throws SQLException { throw noScrolling(); }
  @Override default boolean relative(int rows) throws SQLException { throw noScrolling(); }

  @Override default String getCursorName() throws SQLException { throw noUpdates(); }
  @Override default void insertRow() throws SQLException { throw noUpdates(); }
  @Override default void updateRow() throws SQLException { throw noUpdates(); }
  @Override default void deleteRow() throws SQLException { throw noUpdates(); }
  @Override default void refreshRow() throws SQLException { throw noUpdates(); }
  @Override default void cancelRowUpdates() throws SQLException { throw noUpdates(); }
  @Override default void moveToInsertRow() throws SQLException { throw noUpdates(); }
  @Override default void moveToCurrentRow() throws SQLException { throw noUpdates(); }
  @Override default void updateNull(int c) throws SQLException { throw noUpdates(); }
  @Override default void updateNull(String c) throws SQLException { throw noUpdates(); }
  @Override default void updateBoolean(int c, boolean x) throws SQLException { throw noUpdates(); }
  @Override default void updateBoolean(String c, boolean x) throws SQLException { throw noUpdates(); }
  @Override default void updateByte(int c, byte x) throws SQLException { throw noUpdates(); }
  @Override default void updateByte(String c, byte x) throws SQLException { throw noUpdates(); }
  @Override default void updateShort(int c, short x) throws SQLException { throw noUpdates(); }
  @Override default void updateShort(String c, short x) throws SQLException { throw noUpdates(); }
  @Override default void updateInt(int c, int x) throws SQLException { throw noUpdates(); }
  @Override default void updateInt(String c, int x) throws SQLException { throw noUpdates(); }
  @Override default void updateLong(int c, long x) throws SQLException { throw noUpdates(); }
  @Override default void updateLong(String c, long x) throws SQLException { throw noUpdates(); }
  @Override default void updateFloat(int c, float x) throws SQLException { throw noUpdates(); }
  @Override default void updateFloat(String c, float x) throws SQLException { throw noUpdates(); }
  @Override default void updateDouble(int c, double x) throws SQLException { throw noUpdates(); }
  @Override default void updateDouble(String c, double x) throws SQLException { throw noUpdates(); }
  @Override default void updateBigDecimal(int c, BigDecimal x) throws SQLException { throw noUpdates(); }
  @Override default void updateBigDecimal(String c, BigDecimal x) throws SQLException { throw noUpdates(); }
  @Override default void updateString(int c, String x) throws SQLException { throw noUpdates(); }
  @Override default void updateString(String c, String x) throws SQLException { throw noUpdates(); }
  @Override default void updateDate(int c, Date x) throws SQLException { throw noUpdates(); }
  @Override default void updateDate(String c, Date x) throws SQLException { throw noUpdates(); }
  @Override default void updateTime(int c, Time x) throws SQLException { throw noUpdates(); }
  @Override default void updateTime(String c, Time x) throws SQLException { throw noUpdates(); }
  @Override default void updateTimestamp(int c, Timestamp x) throws SQLException { throw noUpdates(); }
  @Override default void updateTimestamp(String c, Timestamp x) throws SQLException { throw noUpdates(); }
  @Override default void updateObject(int c, Object x) throws SQLException { throw noUpdates(); }
  @Override default void updateObject(String c, Object x) throws SQLException { throw noUpdates(); }
  @Override default void updateRef(int c, Ref x) throws SQLException { throw noUpdates(); }
  @Override default void updateRef(String c, Ref x) throws SQLException { throw noUpdates(); }
  @Override default void updateBlob(int c, Blob x) throws SQLException { throw noUpdates(); }
  @Override default void updateBlob(String c, Blob x) throws SQLException { throw noUpdates(); }
  @Override default void updateClob(int c, Clob x) throws SQLException { throw noUpdates(); }
  @Override default void updateClob(String c, Clob x) throws SQLException { throw noUpdates(); }
  @Override default void updateNClob(int c, NClob x) throws SQLException { throw noUpdates(); }
  @Override default void updateNClob(String c, NClob x) throws SQLException { throw noUpdates(); }
  @Override default void updateArray(int c, Array x) throws SQLException { throw noUpdates(); }
  @Override default void updateArray(String c, Array x) throws SQLException { throw noUpdates(); }
  @Override default void updateRowId(int c, RowId x) throws SQLException { throw noUpdates(); }
  @Override default void updateRowId(String c, RowId x) throws SQLException { throw noUpdates(); }
  @Override default void updateSQLXML(int c, SQLXML x) throws SQLException { throw noUpdates(); }
  @Override default void updateSQLXML(String c, SQLXML x) throws SQLException { throw noUpdates(); }
  @Override default void updateBytes(int c, byte[] x) throws SQLException { throw noUpdates(); }
  @Override default void updateBytes(String c, byte[] x) throws SQLException { throw noUpdates(); }
  @Override default void updateNString(int c, String x) throws SQLException { throw noUpdates(); }
  @Override default void updateNString(String c, String x) throws SQLException { throw noUpdates(); }
  @Override default void updateObject(int c, Object x, int n) throws SQLException { throw noUpdates(); }
  @Override default void updateObject(String c, Object x, int n) throws SQLException { throw noUpdates(); }
  @Override default void updateAsciiStream(int c, InputStream x) throws SQLException { throw noUpdates(); }
  @Override default void updateAsciiStream(String c, InputStream x) throws SQLException { throw noUpdates(); }
  @Override default void updateAsciiStream(int c, InputStream x, int n) throws SQLException { throw noUpdates(); }
  @Override default void updateAsciiStream(String c, InputStream x, int n) throws SQLException { throw noUpdates(); }
  @Override default void updateAsciiStream(int c, InputStream x, long n) throws SQLException { throw noUpdates(); }
  @Override default void updateAsciiStream(String c, InputStream x, long n) throws SQLException { throw noUpdates(); }
  @Override default void updateBinaryStream(int c, InputStream x) throws SQLException { throw noUpdates(); }
  @Override default void updateBinaryStream(String c, InputStream x) throws SQLException { throw noUpdates(); }
  @Override default void updateBinaryStream(int c, InputStream x, int n) throws SQLException { throw noUpdates(); }
  @Override default void updateBinaryStream(String c, InputStream x, int n) throws SQLException { throw noUpdates(); }
  @Override default void updateBinaryStream(int c, InputStream x, long n) throws SQLException { throw noUpdates(); }
  @Override default void updateBinaryStream(String c, InputStream x, long n) throws SQLException { throw noUpdates(); }
  @Override default void updateCharacterStream(int c, Reader x) throws SQLException { throw noUpdates(); }
  @Override default void updateCharacterStream(String c, Reader x) throws SQLException { throw noUpdates(); }
  @Override default void updateCharacterStream(int c, Reader x, int n) throws SQLException { throw noUpdates(); }
  @Override default void updateCharacterStream(String c, Reader x, int n) throws SQLException { throw noUpdates(); }
  @Override default void updateCharacterStream(int c, Reader x, long n) throws SQLException { throw noUpdates(); }
  @Override default void updateCharacterStream(String c, Reader x, long n) throws SQLException { throw noUpdates(); }
  @Override default void updateNCharacterStream(int c, Reader x) throws SQLException { throw noUpdates(); }
  @Override default void updateNCharacterStream(String c, Reader x) throws SQLException { throw noUpdates(); }
  @Override default void updateNCharacterStream(int c, Reader x, long n) throws SQLException { throw noUpdates(); }
  @Override default void updateNCharacterStream(String c, Reader x, long n) throws SQLException { throw noUpdates(); }
  @Override default void updateBlob(int c, InputStream x) throws SQLException { throw noUpdates(); }
  @Override default void updateBlob(String c, InputStream x) throws SQLException { throw noUpdates(); }
  @Override default void updateBlob(int c, InputStream x, long n) throws SQLException { throw noUpdates(); }
  @Override default void updateBlob(String c, InputStream x, long n) throws SQLException { throw noUpdates(); }
  @Override default void updateClob(int c, Reader x) throws SQLException { throw noUpdates(); }
  @Override default void updateClob(String c, Reader x) throws SQLException { throw noUpdates(); }
  @Override default void updateClob(int c, Reader x, long n) throws SQLException { throw noUpdates(); }
  @Override default void updateClob(String c, Reader x, long n) throws SQLException { throw noUpdates(); }
  @Override default void updateNClob(int c, Reader x) throws SQLException { throw noUpdates(); }
  @Override default void updateNClob(String c, Reader x) throws SQLException { throw noUpdates(); }
  @Override default void updateNClob(int c, Reader x, long n) throws SQLException { throw noUpdates(); }
  @Override default void updateNClob(String c, Reader x, long n) throws SQLException { throw noUpdates(); }
}
