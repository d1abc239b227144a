import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.StringJoiner;

/** Runs each script that is named, and prints its result, a row to a line. */
public final class RunScript {
  public static void main(String[] scripts) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:esproc:local://")) {
      for (String script : scripts) {
        try (CallableStatement call = connection.prepareCall("call " + script + "()");
            ResultSet rows = call.executeQuery()) {
          while (rows.next()) {
            StringJoiner line = new StringJoiner("\t");
            for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) line.add(rows.getString(i));
            System.out.println(line);
          }
        }
      }
    }
  }
}
