package esplanade.jdbc;

import java.sql.Array;
import java.sql.Blob;
import java.sql.CallableStatement;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.NClob;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLWarning;
import java.sql.SQLXML;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Struct;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/**
 * A set of statements on a shared engine. Threads may share it. It has no transactions: each script commits its
 * own work. The settings that pools and frameworks make are kept, and have no effect.
 */
final class SplConnection extends Unwrappable implements Connection {
  final String url;
  final Engine engine;

  private final Set<SplStatement> statements = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;
  private boolean autoCommit = true;
  private boolean readOnly;
  private int networkTimeout;

  SplConnection(String url, Engine engine) {
    this.url = url;
    this.engine = engine;
  }

  private void requireOpen() throws SQLException {
    if (closed) throw new SQLNonTransientConnectionException("the connection is closed", "08003");
  }

  private <T extends SplStatement> T kept(T statement) throws SQLException {
    statements.add(statement);
    if (closed) statement.close();
    requireOpen();
    return statement;
  }

  void forget(SplStatement statement) {
    statements.remove(statement);
  }

  /** Returns this, if it can give result sets of that sort. */
  private SplConnection giving(int type, int concurrency) throws SQLException {
    if (type != ResultSet.TYPE_FORWARD_ONLY) throw ForwardResultSet.noScrolling();
    if (concurrency != ResultSet.CONCUR_READ_ONLY) throw ForwardResultSet.noUpdates();
    return this;
  }

  @Override
  public void close() {
    closed = true;
    statements.forEach(SplStatement::close);
  }

  @Override
  public SplPreparedStatement prepareStatement(String text) throws SQLException {
    requireOpen();
    return kept(new SplPreparedStatement(this, new Command(engine, text)));
  }

  @Override
  public PreparedStatement prepareStatement(String text, int keys) throws SQLException {
    SplStatement.requireNoKeys(keys);
    return prepareStatement(text);
  }

  @Override
  public DatabaseMetaData getMetaData() throws SQLException {
    requireOpen();
    return Capabilities.of(this);
  }

  @Override
  public boolean isValid(int seconds) throws SQLException {
    Failures.requireNotNegative(seconds, "time-out");
    return !closed;
  }

  @Override public Statement createStatement() throws SQLException { return kept(new SplStatement(this)); }
  @Override public Statement createStatement(int type, int concurrency) throws SQLException {
    return giving(type, concurrency).createStatement();
  }
  @Override public Statement createStatement(int type, int concurrency, int holding) throws SQLException {
    return createStatement(type, concurrency);
  }
  @Override
  public PreparedStatement prepareStatement(String text, int type, int concurrency) throws SQLException {
    return giving(type, concurrency).prepareStatement(text);
  }
  @Override
  public PreparedStatement prepareStatement(String text, int type, int concurrency, int holding)
      throws SQLException {
    return prepareStatement(text, type, concurrency);
  }
  @Override public CallableStatement prepareCall(String text) throws SQLException {
    return prepareStatement(text).asCallable();
  }
  @Override public CallableStatement prepareCall(String text, int type, int concurrency) throws SQLException {
    return giving(type, concurrency).prepareCall(text);
  }
  @Override
  public CallableStatement prepareCall(String text, int type, int concurrency, int holding)
      throws SQLException {
    return prepareCall(text, type, concurrency);
  }

  @Override public boolean isClosed() { return closed; }
  @Override public void abort(Executor executor) { close(); }
  @Override public void commit() throws SQLException { requireOpen(); }
  @Override public void rollback() throws SQLException { requireOpen(); }
  @Override public String nativeSQL(String text) { return text; }
  @Override public void setAutoCommit(boolean autoCommit) { this.autoCommit = autoCommit; }
  @Override public boolean getAutoCommit() { return autoCommit; }
  @Override public void setReadOnly(boolean readOnly) { this.readOnly = readOnly; }
  @Override public boolean isReadOnly() { return readOnly; }
  @Override public void setNetworkTimeout(Executor executor, int millis) { networkTimeout = millis; }
  @Override public int getNetworkTimeout() { return networkTimeout; }
  @Override public void setTransactionIsolation(int level) {}
  @Override public int getTransactionIsolation() { return TRANSACTION_NONE; }
  @Override public void setHoldability(int holdability) {}
  @Override public int getHoldability() { return ResultSet.HOLD_CURSORS_OVER_COMMIT; }
  @Override public void setCatalog(String catalog) {}
  @Override public String getCatalog() { return null; }
  @Override public void setSchema(String schema) {}
  @Override public String getSchema() { return null; }
  @Override public void setClientInfo(String name, String value) {}
  @Override public void setClientInfo(Properties properties) {}
  @Override public String getClientInfo(String name) { return null; }
  @Override public Properties getClientInfo() { return new Properties(); }
  @Override public SQLWarning getWarnings() { return null; }
  @Override public void clearWarnings() {}
  @Override public Map<String, Class<?>> getTypeMap() { return new HashMap<>(); }

  private static SQLException noSavepoints() {
    return Failures.unsupported("savepoints");
  }

  private static SQLException noObjects() {
    return Failures.unsupported("SQL's own objects. Pass a String, byte[], List or Map to setObject.");
  }

  @Override public PreparedStatement prepareStatement(String text, int[] keys) throws SQLException {
    throw SplStatement.noKeys();
  }
  @Override public PreparedStatement prepareStatement(String text, String[] keys) throws SQLException {
    throw SplStatement.noKeys();
  }
  @Override public Savepoint setSavepoint() throws SQLException { throw noSavepoints(); }
  @Override public Savepoint setSavepoint(String name) throws SQLException { throw noSavepoints(); }
  @Override public void rollback(Savepoint savepoint) throws SQLException { throw noSavepoints(); }
  @Override public void releaseSavepoint(Savepoint savepoint) throws SQLException { throw noSavepoints(); }
  @Override public void setTypeMap(Map<String, Class<?>> map) throws SQLException { throw noObjects(); }
  @Override public Clob createClob() throws SQLException { throw noObjects(); }
  @Override public Blob createBlob() throws SQLException { throw noObjects(); }
  @Override public NClob createNClob() throws SQLException { throw noObjects(); }
  @Override public SQLXML createSQLXML() throws SQLException { throw noObjects(); }
  @Override
  public Array createArrayOf(String type, Object[] members) throws SQLException { throw noObjects(); }
  @Override
  public Struct createStruct(String type, Object[] fields) throws SQLException { throw noObjects(); }
}
