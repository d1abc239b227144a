package esplanade.jdbc;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The values that a prepared statement has been given. */
final class Parameters {
  private static final Object UNSET = new Object();

  private final List<Object> values = new ArrayList<>();

  static SQLException unset(int number) {
    return Failures.misuse("parameter " + number + " has no value. Set it, if only to null.");
  }

  void set(int number, Object value) throws SQLException {
    while (values.size() < number) values.add(UNSET);
    values.set(number - 1, Conversions.fromJdbc(value));
  }

  void clear() {
    values.clear();
  }

  List<Object> copy() throws SQLException {
    for (int i = 0; i < values.size(); i++) {
      if (values.get(i) == UNSET) throw unset(i + 1);
    }
    return new ArrayList<>(values);
  }
}
