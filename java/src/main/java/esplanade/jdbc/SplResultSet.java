package esplanade.jdbc;

import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Walks a result, and holds one batch of it at a time. */
final class SplResultSet extends Unwrappable implements ColumnGetters {
  /** What esProc calls the column of a result that has no fields. */
  private static final List<String> PLAIN_NAMES = Collections.singletonList("Field");
  private static final int BATCH_ROWS = 8192;
  private static final int MOST_BATCH_ROWS = 65_536;

  /** Null for the results of DatabaseMetaData. */
  private final SplStatement statement;
  private final Rows rows;
  private final long maxRows;
  private int fetchSize;

  private Batch batch;
  /** The rows before this batch. */
  private long passed;
  /** In the batch. */
  private int row = -1;
  private boolean onRow;
  private boolean ended;
  private boolean wasNull;
  /** Once a batch has failed, the rest would have a gap. */
  private SQLException failure;
  private Map<String, Integer> numbers;
  private SplResultSetMetaData metaData;
  private volatile boolean closed;

  /** Call start() next. */
  SplResultSet(SplStatement statement, Rows rows) {
    this.statement = statement;
    this.rows = rows;
    maxRows = statement.maxRows == 0 ? Long.MAX_VALUE : statement.maxRows;
    fetchSize = statement.fetchSize;
  }

  SplResultSet(Batch only) {
    statement = null;
    rows = Rows.none();
    maxRows = Long.MAX_VALUE;
    batch = only;
  }

  /** Reads the first batch, which names the columns. */
  void start() throws SQLException {
    try {
      load(null);
    } catch (SQLException e) {
      release();
      throw e;
    }
  }

  private void load(List<String> names) throws SQLException {
    long begin = batch == null ? 0 : passed + batch.size;
    int size = fetchSize == 0 || !rows.isCursor() ? BATCH_ROWS : Math.min(fetchSize, MOST_BATCH_ROWS);
    int most = (int) Math.min(size, maxRows - begin);
    Batch next = rows.isCursor() ? statement.canceller.watch(cancel -> rows.batch(begin, most, names))
        : rows.batch(begin, most, names);
    synchronized (this) {
      if (batch != null) batch.close();
      batch = next;
      if (closed) next.close();
    }
    passed = begin;
    row = -1;
  }

  @Override
  public boolean next() throws SQLException {
    requireOpen();
    onRow = false;
    if (row + 1 >= batch.size && !loadMore()) return false;
    row++;
    onRow = true;
    return true;
  }

  private boolean loadMore() throws SQLException {
    if (failure != null) throw failure;
    ended = ended || batch.size == 0 || endsAt(passed + batch.size);
    if (ended) return false;
    try {
      statement.canceller.check();
      load(batch.names);
    } catch (SQLException e) {
      failure = e;
      throw e;
    }
    ended = batch.size == 0;
    return !ended;
  }

  private boolean endsAt(long count) {
    return count >= maxRows || rows.endsAt(count);
  }

  private void requireOpen() throws SQLException {
    if (closed) throw Failures.closed("result set");
  }

  private Column column(int number) throws SQLException {
    requireOpen();
    if (!onRow) throw Failures.misuse("the result set is on no row. Call next(), and check that it is true.");
    SplResultSetMetaData.requireColumn(number, batch.columns.length);
    return batch.columns[number - 1];
  }

  /** The column, if its value can be read with no conversion. Otherwise null. */
  private Column.Packed packed(int number, Kind kind) throws SQLException {
    Column column = column(number);
    if (column.kind != kind || !(column instanceof Column.Packed)) return null;
    wasNull = ((Column.Packed) column).isNull(row);
    return wasNull ? null : (Column.Packed) column;
  }

  @Override
  public Object value(int number) throws SQLException {
    Object value = column(number).get(row);
    wasNull = value == null;
    return value;
  }

  @Override
  public int getInt(int number) throws SQLException {
    Column.Packed ints = packed(number, Kind.INT);
    if (ints != null) return ints.intAt(row);
    Object value = value(number);
    return value instanceof Integer ? (Integer) value : converted(value, Integer.class, 0);
  }

  @Override
  public long getLong(int number) throws SQLException {
    Column.Packed longs = packed(number, Kind.LONG);
    if (longs != null) return longs.longAt(row);
    Object value = value(number);
    return value instanceof Integer || value instanceof Long ? ((Number) value).longValue()
        : converted(value, Long.class, 0L);
  }

  @Override
  public double getDouble(int number) throws SQLException {
    Column.Packed doubles = packed(number, Kind.DOUBLE);
    return doubles != null ? doubles.doubleAt(row) : converted(value(number), Double.class, 0.0);
  }

  @Override
  public String getString(int number) throws SQLException {
    Column.Packed texts = packed(number, Kind.TEXT);
    return texts != null ? texts.textAt(row) : getObject(number, String.class);
  }

  private List<String> names() {
    return batch.names.isEmpty() ? PLAIN_NAMES : batch.names;
  }

  /** SPL tells names apart by case, so an exact match comes first. */
  @Override
  public int findColumn(String label) throws SQLException {
    requireOpen();
    if (numbers == null) numbers = new HashMap<>();
    Integer known = numbers.get(label);
    if (known != null) return known;
    List<String> names = names();
    int place = names.indexOf(label);
    for (int i = 0; place < 0 && i < names.size(); i++) {
      if (names.get(i).equalsIgnoreCase(label)) place = i;
    }
    if (place < 0) throw Failures.misuse("the result has no column " + label + ". Its columns are " + names + ".");
    numbers.put(label, place + 1);
    return place + 1;
  }

  @Override
  public ResultSetMetaData getMetaData() throws SQLException {
    requireOpen();
    if (metaData == null) metaData = new SplResultSetMetaData(names(), this::describe);
    return metaData;
  }

  /** A cursor is judged by the batch at hand, and any other result by all its rows. */
  private void describe(SplResultSetMetaData.Survey survey) throws SQLException {
    survey.add(batch);
    if (rows.isCursor() || closed || (passed == 0 && endsAt(batch.size))) return;
    for (long begin = 0; !endsAt(begin); begin += BATCH_ROWS) {
      try (Batch other = rows.batch(begin, BATCH_ROWS, batch.names)) {
        survey.add(other);
      }
    }
  }

  /** Closes it, without telling the statement. */
  synchronized void release() {
    closed = true;
    rows.close();
    if (batch != null) batch.close();
  }

  @Override
  public void close() {
    release();
    if (statement != null) statement.forget(this);
  }

  @Override
  public boolean isLast() throws SQLException {
    if (rows.isCursor()) throw Failures.unsupported("isLast() on a cursor");
    return onRow && row + 1 == batch.size && endsAt(passed + batch.size);
  }

  @Override
  public void setFetchSize(int size) throws SQLException {
    Failures.requireNotNegative(size, "fetch size");
    fetchSize = size;
  }

  @Override public int getFetchSize() { return fetchSize; }
  @Override public boolean isClosed() { return closed; }
  @Override public boolean wasNull() { return wasNull; }
  @Override public Statement getStatement() { return statement == null ? null : statement.face; }
  @Override public int getRow() { return onRow ? SplStatement.narrowed(passed + row + 1) : 0; }
  @Override public boolean isBeforeFirst() { return passed == 0 && row < 0 && batch.size > 0; }
  @Override public boolean isFirst() { return getRow() == 1; }
  @Override public boolean isAfterLast() { return ended && passed + batch.size > 0; }
}
