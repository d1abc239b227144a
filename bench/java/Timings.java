import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * Times one statement through any JDBC driver, and prints the best time in seconds and a sum of what it read.
 * Arguments: URL, a statement to run first or nothing, the statement, how to read it, and the number of repeats.
 */
public final class Timings {
  private static final int CALLS = 20_000;
  private static final long WARM_UP_NANOS = 1_500_000_000;

  public static void main(String[] words) throws SQLException {
    try (Connection connection = DriverManager.getConnection(words[0]);
        Statement first = connection.createStatement()) {
      if (!words[1].isEmpty()) first.execute(words[1]);
      PreparedStatement statement = connection.prepareStatement(words[2]);
      for (long start = System.nanoTime(); System.nanoTime() - start < WARM_UP_NANOS;) read(statement, words[3]);
      long best = Long.MAX_VALUE;
      double sum = 0;
      for (int left = Integer.parseInt(words[4]); left > 0; left--) {
        long start = System.nanoTime();
        sum = read(statement, words[3]);
        best = Math.min(best, System.nanoTime() - start);
      }
      System.out.println(best / 1e9 / (words[3].equals("calls") ? CALLS : 1) + " " + sum);
    }
  }

  private static double read(PreparedStatement statement, String how) throws SQLException {
    double sum = 0;
    for (int call = 0; call < (how.equals("calls") ? CALLS : 1); call++) {
      if (how.equals("calls")) statement.setInt(1, call);
      try (ResultSet rows = statement.executeQuery()) {
        sum += how.equals("rows") ? sumOfRows(rows) : sumOfLastColumn(rows, how.equals("calls") ? 1 : 10);
      }
    }
    return sum;
  }

  private static double sumOfLastColumn(ResultSet rows, int column) throws SQLException {
    double sum = 0;
    while (rows.next()) sum += rows.getLong(column);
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
