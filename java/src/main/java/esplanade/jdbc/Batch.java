package esplanade.jdbc;

import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Some rows of a result, by column. */
final class Batch implements AutoCloseable {
  /** Plain values have no names, and one column. */
  final List<String> names;
  final Column[] columns;
  final int size;

  Batch(List<String> names, int size, Column... columns) {
    this.names = names;
    this.columns = columns;
    this.size = size;
  }

  static Batch ofValues(Object... values) {
    return new Batch(Collections.emptyList(), values.length, Column.of(values));
  }

  /** src/main/cpp/batch.h gives the layout. */
  static Batch read(byte[] bytes) {
    ByteBuffer in = Wire.over(bytes);
    int size = in.getInt();
    List<String> names = new ArrayList<>();
    for (int left = in.getInt(); left > 0; left--) names.add(Wire.readText(in));
    Column[] columns = new Column[Math.max(names.size(), 1)];
    for (int i = 0; i < columns.length; i++) columns[i] = Column.read(in, size);
    return new Batch(names, size, columns);
  }

  /** Takes the place of this batch. If it has only nulls and records, though their fields differ, it is a table. */
  Batch withRecordsSpread() throws SQLException {
    if (!names.isEmpty() || columns[0].kind != Kind.SEQUENCE) return this;
    Map<String, Object[]> fields = new LinkedHashMap<>();
    for (int row = 0; row < size; row++) {
      Object member = columns[0].get(row);
      if (member == null) continue;
      if (!(member instanceof Map)) return this;
      for (Map.Entry<?, ?> field : ((Map<?, ?>) member).entrySet()) {
        fields.computeIfAbsent((String) field.getKey(), name -> new Object[size])[row] = field.getValue();
      }
    }
    if (fields.isEmpty()) return this;
    close();
    return new Batch(new ArrayList<>(fields.keySet()), size,
        fields.values().stream().map(Column::of).toArray(Column[]::new));
  }

  /** Takes the place of this batch, with the columns that the result began with. */
  Batch withNames(List<String> wanted) throws SQLException {
    if (names.equals(wanted)) return this;
    boolean blank = size == 0 || (names.isEmpty() && columns[0].kind == Kind.NULL);
    if (!blank && (names.isEmpty() || !wanted.containsAll(names))) {
      throw new SQLException("the result began with " + shape(wanted) + ", and goes on with " + shape(names)
          + ". Give all its rows the same fields.", Failures.GENERAL);
    }
    if (blank) close();
    Column[] placed = new Column[Math.max(wanted.size(), 1)];
    for (int i = 0; i < placed.length; i++) {
      int place = blank ? -1 : names.indexOf(wanted.get(i));
      placed[i] = place < 0 ? Column.of(new Object[size]) : columns[place];
    }
    return new Batch(wanted, size, placed);
  }

  private static String shape(List<String> names) {
    return names.isEmpty() ? "plain values" : "the fields " + names;
  }

  @Override
  public void close() {
    for (Column column : columns) column.close();
  }
}
