import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * Times statements through any JDBC driver, and prints for each the best time in seconds and a sum of what it read.
 * Arguments: URL, a statement to run first or nothing, how to read, the number of repeats, and the statements.
 */
public final class Timings {
  private static final int CALLS = 20_000;
  private static final long WARM_UP_NANOS = 1_500_000_000;

  public static void main(String[] words) throws SQLException {
    try (Connection connection = DriverManager.getConnection(words[0]);
        Statement first = connection.createStatement()) {
      if (!words[1].isEmpty()) first.execute(words[1]);
      for (int k = 4; k < words.length; k++) {
        time(connection.prepareStatement(words[k]), words[2], Integer.parseInt(words[3]), k == 4 ? WARM_UP_NANOS : 0);
      }
    }
  }

  private static void time(PreparedStatement statement, String how, int repeats, long warmUp) throws SQLException {
    long began = System.nanoTime();
    do {
      read(statement, how);
    } while (System.nanoTime() - began < warmUp);
    long best = Long.MAX_VALUE;
    double sum = 0;
    for (int left = repeats; left > 0; left--) {
      long start = System.nanoTime();
      sum = read(statement, how);
      best = Math.min(best, System.nanoTime() - start);
    }
    System.out.println(best / 1e9 / (how.equals("calls") ? CALLS : 1) + " " + sum);
  }

  private static double read(PreparedStatement statement, String how) throws SQLException {
    double sum = 0;
    for (int call = 0; call < (how.equals("calls") ? CALLS : 1); call++) {
      if (how.equals("calls")) statement.setInt(1, call);
      try (ResultSet rows = statement.executeQuery()) {
        if (how.equals("calls")) {
          while (rows.next()) sum += rows.getLong(1);
        } else {
          sum += how.equals("rows") ? sumOfRows(rows) : sumOfLastColumn(rows);
        }
      }
    }
    return sum;
  }

  private static double sumOfLastColumn(ResultSet rows) throws SQLException {
    int last = rows.getMetaData().getColumnCount();
    double sum = 0;
    while (rows.next()) {
      for (int column = 1; column < last; column++) rows.getObject(column);
      sum += rows.getDouble(last);
    }
    return sum;
  }

  private static double sumOfRows(ResultSet rows) throws SQLException {
    double sum = 0;
    while (rows.next()) {
      sum += rows.getInt(1) + rows.getLong(2) + rows.getDouble(3) + rows.getString(4).length();
    }
    return sum;
  }
}
