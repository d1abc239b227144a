package esplanade.jdbc;

import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;

/** SPL's fields have no declared types, so the types come from the values, when one is first asked for. */
final class SplResultSetMetaData extends Unwrappable implements ResultSetMetaData {
  /** Shows a survey the result's rows. */
  interface Source {
    void describe(Survey survey) throws SQLException;
  }

  /** The kind and the decimal places of each column. */
  static final class Survey {
    private final Kind[] kinds;
    private final int[] places;

    private Survey(int count) {
      kinds = new Kind[count];
      places = new int[count];
      Arrays.fill(kinds, Kind.NULL);
    }

    void add(Batch batch) {
      for (int i = 0; i < kinds.length; i++) {
        kinds[i] = kinds[i].with(batch.columns[i].kind);
        places[i] = Math.max(places[i], batch.columns[i].places());
      }
    }
  }

  private static final int USUAL_WIDTH = 40;

  private final List<String> names;
  private final Source source;
  private Survey survey;

  SplResultSetMetaData(List<String> names, Source source) {
    this.names = names;
    this.source = source;
  }

  static void requireColumn(int number, int count) throws SQLException {
    if (number < 1 || number > count) {
      throw Failures.misuse("there is no column " + number + ". The result has columns 1 to " + count + ".");
    }
  }

  private Kind kind(int column) throws SQLException {
    requireColumn(column, names.size());
    if (survey == null) {
      Survey whole = new Survey(names.size());
      source.describe(whole);
      survey = whole;
    }
    return survey.kinds[column - 1];
  }

  @Override
  public String getColumnName(int column) throws SQLException {
    requireColumn(column, names.size());
    return names.get(column - 1);
  }

  @Override
  public int getScale(int column) throws SQLException {
    Kind kind = kind(column);
    return kind == Kind.TIME || kind == Kind.DATETIME ? 3 : survey.places[column - 1];
  }

  @Override
  public int getColumnDisplaySize(int column) throws SQLException {
    Kind kind = kind(column);
    if (kind == Kind.BOOL) return "false".length();
    return kind.precision == 0 ? USUAL_WIDTH : kind.precision + (kind.isNumber() ? "-.".length() : 0);
  }

  @Override public int getColumnCount() { return names.size(); }
  @Override public String getColumnLabel(int column) throws SQLException { return getColumnName(column); }
  @Override
  public int getColumnType(int column) throws SQLException { return kind(column).type.getVendorTypeNumber(); }
  @Override
  public String getColumnTypeName(int column) throws SQLException { return kind(column).type.getName(); }
  @Override public String getColumnClassName(int column) throws SQLException {
    return kind(column).javaClass.getName();
  }
  @Override public int getPrecision(int column) throws SQLException { return kind(column).precision; }
  @Override public boolean isSigned(int column) throws SQLException { return kind(column).isNumber(); }
  @Override
  public boolean isCaseSensitive(int column) throws SQLException { return kind(column) == Kind.TEXT; }
  @Override public int isNullable(int column) { return columnNullable; }
  @Override public boolean isAutoIncrement(int column) { return false; }
  @Override public boolean isSearchable(int column) { return true; }
  @Override public boolean isCurrency(int column) { return false; }
  @Override public boolean isReadOnly(int column) { return true; }
  @Override public boolean isWritable(int column) { return false; }
  @Override public boolean isDefinitelyWritable(int column) { return false; }
  @Override public String getSchemaName(int column) { return ""; }
  @Override public String getTableName(int column) { return ""; }
  @Override public String getCatalogName(int column) { return ""; }
}
