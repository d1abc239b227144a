package esplanade.jdbc;

import static org.junit.jupiter.api.Assertions.*;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a folder, and a connection whose main path is that folder. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class DriverTestBase {
  static final String ENDLESS = "==0\nfor\t>A1=1-A1";

  @TempDir Path folder;
  String url;
  Connection connection;

  @BeforeEach
  void connect() throws SQLException {
    url = "jdbc:esproc:local://?mainPath=" + folder;
    connection = DriverManager.getConnection(url);
  }

  @AfterEach
  void disconnect() throws SQLException {
    connection.close();
  }

  void write(String name, String text) throws IOException {
    Files.writeString(folder.resolve(name), text);
  }

  ResultSet query(String text, Object... parameters) throws SQLException {
    PreparedStatement statement = connection.prepareCall(text);
    for (int i = 0; i < parameters.length; i++) statement.setObject(i + 1, parameters[i]);
    return statement.executeQuery();
  }

  /** On its first row. */
  ResultSet row(String text, Object... parameters) throws SQLException {
    ResultSet rows = query(text, parameters);
    assertTrue(rows.next());
    return rows;
  }

  Object value(String text, Object... parameters) throws SQLException {
    return row(text, parameters).getObject(1);
  }

  int number(String text, Object... parameters) throws SQLException {
    return row(text, parameters).getInt(1);
  }

  String shown(String text, Object... parameters) throws SQLException {
    return shown(query(text, parameters));
  }

  /** The names and then the rows, as in "a,b 1,2 3,4". */
  static String shown(ResultSet rows) throws SQLException {
    List<String> lines = new ArrayList<>();
    do {
      List<String> cells = new ArrayList<>();
      for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
        cells.add(lines.isEmpty() ? rows.getMetaData().getColumnLabel(i) : rows.getString(i));
      }
      lines.add(String.join(",", cells));
    } while (rows.next());
    return String.join(" ", lines);
  }

  static SQLException fails(String part, Executable work) {
    SQLException failure = assertThrows(SQLException.class, work);
    assertTrue(failure.getMessage().contains(part), failure.getMessage());
    return failure;
  }
}
