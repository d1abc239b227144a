package esplanade.jdbc;

import static org.junit.jupiter.api.Assertions.*;

import java.sql.BatchUpdateException;
import java.sql.CallableStatement;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StatementsTest extends DriverTestBase {
  @Test
  void expressionsTakeParametersByNumberOrInTurn() throws Exception {
    assertEquals(7, number("=?2-?1", 3, 10));
    assertEquals(-7, number(" =?-?\n", 3, 10));
    assertEquals("?a", value("=\"?\"+?", "a"));
    assertEquals(2, connection.prepareStatement("=?1+?2+?1+len(\"?3\")").getParameterMetaData().getParameterCount());
  }

  @Test
  void gridsFollowTwoSignsOrShareTheSecond() throws Exception {
    assertEquals(10, number("==0\nfor 4\t>A1+=A2\nreturn A1"));
    assertEquals(6, number("===1+?1\n=A1*2", 2));
    assertEquals(6, number("==\n5\n=A1+1"));
    assertEquals(9, number("==#n=1\n=n*n", 3));
    assertEquals(3, number("==?1\n/why?\n=A1+?2", 1, 2));
    fails("number them", () -> query("==?\n=A1+?", 1, 2));
    assertEquals(3, number("==7\\2"));
  }

  @Test
  void callsGoByPositionWithOrWithoutTheExtension() throws Exception {
    write("pair.spl", "#b=1\n#a=2\n#c=3\nreturn [b,a,c].concat(\"|\")");
    assertEquals("5|6|3", value("call pair(?,?)", 5, 6));
    assertEquals("5|6|3", value("{ CALL pair.spl(?, ?) }", 5, 6));
    assertEquals("1|2|3", value("call pair();"));
    assertEquals("7|2|3", value("call " + folder.resolve("pair"), 7));
    assertEquals("8|it's ?,\\${x}|3", value("call pair(?+1,'it''s ?,\\${x}',1+2)", 7));
    assertEquals("a)|1|2.5", value("call pair(\"a)\",?2,?1)", 2.5, 1));
  }

  @Test
  void aChangedScriptIsReadAgain() throws Exception {
    write("job.spl", "=1");
    PreparedStatement call = connection.prepareCall("call job()");
    assertEquals("Field 1", shown(call.executeQuery()));
    write("job.spl", "=1+1");
    assertEquals("Field 2", shown(call.executeQuery()));
  }

  @Test
  void callsGivesTheWholeBatchToOneRun() throws Exception {
    write("each.spl", "#names=\n#sizes=\n=names.new(~:name,sizes(#):size)");
    CallableStatement calls = connection.prepareCall("calls each(?,?)");
    for (String name : List.of("a", "bb")) {
      calls.setString(1, name);
      calls.setInt(2, name.length());
      calls.addBatch();
    }
    assertEquals("name,size a,1 bb,2", shown(calls.executeQuery()));
    assertEquals("name,size bb,2", shown(calls.executeQuery()));
    calls.addBatch();
    assertArrayEquals(new int[] {Statement.SUCCESS_NO_INFO}, calls.executeBatch());
    assertEquals("name,size bb,2", shown(calls.getResultSet()));
    assertEquals("name,size R&D,15", shown("calls each(\"R&D\",15)"));
  }

  @Test
  void anOrdinaryBatchRunsEachRowAndStopsAtAFailure() throws Exception {
    PreparedStatement append = connection.prepareStatement(">file(\"log.txt\").write@a(string(6\\?))");
    for (int divisor : new int[] {1, 2, 0, 3}) {
      append.setInt(1, divisor);
      append.addBatch();
    }
    assertEquals(2, assertThrows(BatchUpdateException.class, append::executeBatch).getUpdateCounts().length);
    assertEquals("Field 6 3", shown("=file(\"log.txt\").read@n()"));
  }

  @Test
  void simpleSqlBindsItsParameters() throws Exception {
    write("t.csv", "k,v\na?;,1\nb,2\nb,3\n");
    assertEquals("k,s b,5", shown("$select k,\tsum(v) s\r\nfrom t.csv where v>? group by k;", 1));
    assertEquals("v 1 3", shown("-- why?\n/* so */ select v from t.csv where k='a?;' or v in (?)",
        List.of(3, 4)));
    assertEquals("v 3", shown("$select v from t.csv where v>?;?+1", 1));
    assertEquals("v", shown("$select v from t.csv where k=?", "b' or '1'='1"));
  }

  @Test
  void sqlGoesToAConfiguredSource() throws Exception {
    write("spl.toml", "[sources.shop]\nurl = \"sqlite:" + folder.resolve("shop.db") + "\"\n");
    write("shop.db", "");
    connection = DriverManager.getConnection(url + "&config=" + folder.resolve("spl.toml"));
    connection.createStatement().executeUpdate("$(shop) create table t(id integer, name text)");
    assertEquals(2, connection.createStatement().executeUpdate("$(shop) insert into t values (1,'a'),(2,'b')"));
    assertEquals("name b", shown("$(shop) select name from t where id=?", 2));
  }

  @Test
  void severalResultsComeInTurn() throws Exception {
    Statement statement = connection.createStatement();
    assertTrue(statement.execute("==2.new(~:id)\nreturn A1,\"x\",null,A1.cursor()"));
    ResultSet first = statement.getResultSet();
    assertTrue(statement.getMoreResults(Statement.KEEP_CURRENT_RESULT));
    assertEquals("id 1 2", shown(first));
    for (String expected : List.of("Field x", "Field", "id 1 2")) {
      ResultSet rows = statement.getResultSet();
      assertEquals(expected, shown(rows));
      assertEquals(!expected.startsWith("id"), statement.getMoreResults());
      assertTrue(rows.isClosed());
    }
    assertEquals(-1, statement.getUpdateCount());
  }

  @Test
  void eachReturnCellGivesAResult() throws Exception {
    write("both.spl", "=2.new(~:id)\nreturn A1\treturn A1.cursor().select(id>1)");
    Statement statement = connection.createStatement();
    assertEquals("id 1 2", shown(statement.executeQuery("call both()")));
    assertTrue(statement.getMoreResults());
    assertEquals("id 2", shown(statement.getResultSet()));
    assertFalse(statement.getMoreResults());
  }

  @Test
  void aScriptMayGiveNoResult() throws Exception {
    Statement statement = connection.createStatement();
    assertFalse(statement.execute(">x=1"));
    assertNull(statement.getResultSet());
    assertEquals(0, statement.getUpdateCount());
    assertFalse(statement.getMoreResults());
    assertEquals(-1, statement.getUpdateCount());
    assertEquals("Field", shown("=null"));
  }

  @Test
  void mistakesAreExplained() throws Exception {
    write("job.spl", "#a=\n=1\n=a.nothing");
    fails("cell A2", () -> query("call job(?)", 1));
    fails("absent", () -> query("call absent()"));
    fails("parameter 1 has no value", () -> query("call job(?)"));
    fails("no parameter 2", () -> query("call job(?)", 1, 2));
    fails("job", () -> query("call job(1,2)"));
    fails("count from ?1", () -> query("call job(?0)"));
    fails("java.lang.Thread", () -> query("=?", Thread.currentThread()));
    fails("out of the range", () -> query("=?", Instant.MAX));
    fails("zero character", () -> query("=?", Map.of("a\0b", 1)));
    fails("output parameters", () -> connection.prepareCall("call job(?)").registerOutParameter(1, 0));
    fails("is null", () -> query(null));
    for (String text : List.of("", "drop table t", "call", "call job(", "{call job()", "call a\0b")) {
      assertEquals("42000", fails("no statement", () -> query(text)).getSQLState());
    }
    for (String text : List.of("=1+", "=?", "=?0", "=\"", "==1\0+", "$", "$(", "$select '",
        "=" + "(".repeat(100_000))) {
      assertThrows(SQLException.class, () -> query(text), text);
    }
    assertEquals(2, number("=1+1"));
  }
}
