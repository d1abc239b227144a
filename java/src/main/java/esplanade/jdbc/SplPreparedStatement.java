package esplanade.jdbc;

import java.lang.reflect.InvocationTargetException;
import java.sql.CallableStatement;
import java.sql.ParameterMetaData;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** A statement whose script is prepared once. */
final class SplPreparedStatement extends SplStatement implements ParameterSetters {
  private final Command command;
  private final Parameters parameters = new Parameters();
  /** The batch of a {@code calls} statement. */
  private final List<List<Object>> rows = new ArrayList<>();

  SplPreparedStatement(SplConnection connection, Command command) {
    super(connection);
    this.command = command;
  }

  /** A script has no output parameters, so a CallableStatement adds nothing. */
  CallableStatement asCallable() {
    CallableStatement callable = Proxies.of(CallableStatement.class, (self, method, arguments) -> {
      if (method.getDeclaringClass() == CallableStatement.class) {
        throw Failures.unsupported("output parameters, or parameters by name. Return results, and set by position.");
      }
      try {
        return method.invoke(this, arguments);
      } catch (InvocationTargetException e) {
        throw e.getCause();
      }
    });
    face = callable;
    return callable;
  }

  @Override
  public void setObject(int number, Object value) throws SQLException {
    requireOpen();
    command.requireParameter(number);
    parameters.set(number, value);
  }

  @Override
  public boolean execute() throws SQLException {
    canceller.reset();
    try {
      return run(command, rows.isEmpty() ? Collections.singletonList(parameters.copy()) : rows);
    } finally {
      rows.clear();
    }
  }

  @Override
  public long executeLargeUpdate() throws SQLException {
    execute();
    return updateResult();
  }

  @Override
  public void addBatch() throws SQLException {
    List<Object> row = parameters.copy();
    if (command.takesBatches) {
      rows.add(row);
      return;
    }
    addStep(() -> {
      run(command, Collections.singletonList(row));
      return updateResult();
    });
  }

  @Override
  public long[] executeLargeBatch() throws SQLException {
    if (rows.isEmpty()) return super.executeLargeBatch();
    long[] counts = new long[rows.size()];
    Arrays.fill(counts, SUCCESS_NO_INFO);
    execute();
    return counts;
  }

  @Override
  public void clearBatch() {
    super.clearBatch();
    rows.clear();
  }

  /** Null before a run, as only that tells a script's fields. */
  @Override
  public ResultSetMetaData getMetaData() throws SQLException {
    ResultSet result = getResultSet();
    return result == null || result.isClosed() ? null : result.getMetaData();
  }

  @Override
  public ParameterMetaData getParameterMetaData() {
    return Proxies.of(ParameterMetaData.class, (self, method, arguments) -> {
      switch (method.getName()) {
        case "getParameterCount": return command.parameterCount;
        case "getParameterType": return Kind.SEQUENCE.type.getVendorTypeNumber();
        case "getParameterTypeName": return Kind.SEQUENCE.type.getName();
        case "getParameterClassName": return Object.class.getName();
        case "getParameterMode": return ParameterMetaData.parameterModeIn;
        case "isNullable": return ParameterMetaData.parameterNullable;
        case "isSigned": return true;
        default: return 0;
      }
    });
  }

  @Override
  public void close() {
    super.close();
    command.close();
  }

  @Override public ResultSet executeQuery() throws SQLException { return queryResult(execute()); }
  @Override public int executeUpdate() throws SQLException { return narrowed(executeLargeUpdate()); }
  @Override public void clearParameters() { parameters.clear(); }
}
