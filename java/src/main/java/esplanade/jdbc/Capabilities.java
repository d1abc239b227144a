package esplanade.jdbc;

import java.lang.reflect.Method;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.RowIdLifetime;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The DatabaseMetaData. What is not listed here is false, zero or empty: an engine has no catalogue. */
final class Capabilities {
  private static final Map<String, Object> ANSWERS = new HashMap<>();
  private static final Map<String, String> COLUMNS = new HashMap<>();
  private static final String TABLE = "TABLE_CAT TABLE_SCHEM TABLE_NAME ";
  private static final String PROCEDURE = "PROCEDURE_CAT PROCEDURE_SCHEM PROCEDURE_NAME ";

  static {
    answer(true, "allProceduresAreCallable allTablesAreSelectable usesLocalFiles usesLocalFilePerTable "
        + "nullsAreSortedLow supportsMixedCaseIdentifiers supportsMixedCaseQuotedIdentifiers "
        + "supportsColumnAliasing supportsTableCorrelationNames supportsExpressionsInOrderBy "
        + "supportsOrderByUnrelated supportsGroupBy supportsOuterJoins supportsFullOuterJoins "
        + "supportsLimitedOuterJoins supportsUnion supportsUnionAll supportsSubqueriesInComparisons "
        + "supportsSubqueriesInExists supportsSubqueriesInIns supportsStoredProcedures supportsBatchUpdates "
        + "supportsMultipleResultSets supportsMultipleOpenResults supportsOpenCursorsAcrossCommit "
        + "supportsOpenCursorsAcrossRollback supportsOpenStatementsAcrossCommit "
        + "supportsOpenStatementsAcrossRollback");
    answer("Esplanade", "getDatabaseProductName");
    answer("Esplanade JDBC driver", "getDriverName");
    answer(EsplanadeDriver.MAJOR_VERSION, "getDriverMajorVersion getDatabaseMajorVersion");
    answer(EsplanadeDriver.MINOR_VERSION, "getDriverMinorVersion getDatabaseMinorVersion");
    answer(4, "getJDBCMajorVersion");
    answer(2, "getJDBCMinorVersion");
    answer("\"", "getIdentifierQuoteString");
    answer("\\", "getSearchStringEscape");
    answer(".", "getCatalogSeparator");
    answer("script", "getProcedureTerm");
    answer("CALLS", "getSQLKeywords");
    answer(DatabaseMetaData.sqlStateSQL, "getSQLStateType");
    answer(ResultSet.HOLD_CURSORS_OVER_COMMIT, "getResultSetHoldability");
    answer(RowIdLifetime.ROWID_UNSUPPORTED, "getRowIdLifetime");

    COLUMNS.put("getCatalogs", "TABLE_CAT");
    COLUMNS.put("getSchemas", "TABLE_SCHEM TABLE_CATALOG");
    COLUMNS.put("getTableTypes", "TABLE_TYPE");
    COLUMNS.put("getTables", TABLE + "TABLE_TYPE REMARKS");
    COLUMNS.put("getColumns", TABLE + "COLUMN_NAME DATA_TYPE TYPE_NAME COLUMN_SIZE");
    COLUMNS.put("getPrimaryKeys", TABLE + "COLUMN_NAME KEY_SEQ PK_NAME");
    COLUMNS.put("getProcedures", PROCEDURE);
    COLUMNS.put("getProcedureColumns", PROCEDURE + "COLUMN_NAME COLUMN_TYPE DATA_TYPE TYPE_NAME");
  }

  private Capabilities() {}

  private static void answer(Object answer, String methods) {
    for (String method : methods.split(" ")) ANSWERS.put(method, answer);
  }

  static DatabaseMetaData of(SplConnection connection) {
    return Proxies.of(DatabaseMetaData.class, (self, method, arguments) -> {
      switch (method.getName()) {
        case "getConnection": return connection;
        case "getURL": return connection.url;
        case "getDatabaseProductVersion": case "getDriverVersion": return Native.version();
        case "supportsResultSetType": return arguments[0].equals(ResultSet.TYPE_FORWARD_ONLY);
        case "supportsResultSetConcurrency":
          return arguments[0].equals(ResultSet.TYPE_FORWARD_ONLY) && arguments[1].equals(ResultSet.CONCUR_READ_ONLY);
        case "supportsResultSetHoldability": return arguments[0].equals(ResultSet.HOLD_CURSORS_OVER_COMMIT);
        default: return ANSWERS.containsKey(method.getName()) ? ANSWERS.get(method.getName()) : nothing(method);
      }
    });
  }

  private static Object nothing(Method method) {
    Class<?> type = method.getReturnType();
    if (type == boolean.class) return false;
    if (type == int.class) return 0;
    if (type == long.class) return 0L;
    if (type == String.class) return "";
    List<String> names = Arrays.asList(COLUMNS.getOrDefault(method.getName(), TABLE).split(" "));
    return new SplResultSet(new Batch(names, 0, names.stream().map(name -> Column.of()).toArray(Column[]::new)));
  }
}
