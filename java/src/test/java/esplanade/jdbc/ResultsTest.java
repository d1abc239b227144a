package esplanade.jdbc;

import static org.junit.jupiter.api.Assertions.*;

import java.io.StringReader;
import java.math.BigDecimal;
import java.sql.Date;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.Statement;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.stream.Stream;
import javax.sql.rowset.CachedRowSet;
import javax.sql.rowset.RowSetProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ResultsTest extends DriverTestBase {
  static Stream<Arguments> values() {
    return Stream.of(
        Arguments.of(true, "BOOLEAN"),
        Arguments.of(Integer.MIN_VALUE, "INTEGER"),
        Arguments.of(Long.MAX_VALUE, "BIGINT"),
        Arguments.of(-0.1, "DOUBLE"),
        Arguments.of(new BigDecimal("-12.50"), "DECIMAL"),
        Arguments.of(new BigDecimal("-123456789012345678901234567890.12"), "DECIMAL"),
        Arguments.of(Date.valueOf("1931-03-09"), "DATE"),
        Arguments.of(new Time(Time.valueOf("23:59:58").getTime() + 7), "TIME"),
        Arguments.of(Timestamp.valueOf("1969-12-31 23:59:59.123"), "TIMESTAMP"),
        Arguments.of("é\0中\uD83D\uDE00", "VARCHAR"),
        Arguments.of("", "VARCHAR"),
        Arguments.of(new byte[] {0, -1}, "VARBINARY"));
  }

  @ParameterizedTest
  @MethodSource("values")
  void aValueComesBackAsItWentAloneOrInAColumn(Object given, String type) throws Exception {
    for (String text : List.of("=?1", "=[?1,null]", "=[?1,null].new(~:v).cursor()")) {
      ResultSet rows = row(text, given);
      assertArrayEquals(new Object[] {given}, new Object[] {rows.getObject(1)}, text);
      assertFalse(rows.wasNull());
      assertEquals(type, rows.getMetaData().getColumnTypeName(1), text);
      assertEquals(given.getClass().getName(), rows.getMetaData().getColumnClassName(1));
      if (rows.next()) {
        assertEquals(0, rows.getInt(1) + rows.getLong(1) + rows.getDouble(1));
        assertTrue(rows.wasNull());
        assertNull(rows.getString(1));
      }
    }
  }

  @Test
  void textIsRealUtf8InStatementsAndNames() throws Exception {
    assertEquals("\uD83D\uDE00 1", shown("=new(len(\"\uD83D\uDE00\"):'\uD83D\uDE00')"));
    fails("\uD83D\uDE00", () -> query("=file(\"\uD83D\uDE00\").read()"));
  }

  @Test
  void resultsTakeTheirShapes() throws Exception {
    assertEquals("Field 5", shown("=5"));
    assertEquals("Field 1 a null", shown("=[1,\"a\",null]"));
    assertEquals("a,b 1,x", shown("={a:1,b:\"x\"}"));
    assertEquals("a,b", shown("=create(a,b)"));
    assertEquals("a,b", shown("=create(a,b).cursor()"));
    assertEquals("Field", shown("=[]"));
    assertEquals("a,b 1,null null,null null,2", shown("=[{a:1},null,{b:2}]"));
    assertEquals("id null 1", shown("=3.new(~:id).align([5,1],id)"));
    assertEquals("Field 1 2", shown("=2.(~).cursor()"));
  }

  @Test
  void containersGoBothWays() throws Exception {
    assertEquals(6, number("=?.sum()", (Object) new int[] {1, 2, 3}));
    assertEquals("k 2 1", shown("=?.sort(-k)", List.of(Map.of("k", 1), Map.of("k", 2))));
    ResultSet rows = row("=new([1,[2]]:list,{day:date(\"2031-03-09\")}:record)");
    assertEquals(List.of(1, List.of(2)), rows.getObject("list"));
    assertEquals(Map.of("day", Date.valueOf("2031-03-09")), rows.getObject("record"));
    assertEquals(Types.JAVA_OBJECT, rows.getMetaData().getColumnType(1));
  }

  @Test
  void aCycleFailsOnlyWhenItIsRead() throws Exception {
    ResultSet rows = row("==2.new(~:id,3-~:boss).keys(id)\n=A1.switch(boss,A1)");
    assertEquals(1, rows.getInt("id"));
    fails("refers to itself", () -> rows.getObject("boss"));
    List<Object> loop = new ArrayList<>();
    loop.add(loop);
    fails("holds itself", () -> query("=?", loop));
  }

  @Test
  void gettersConvertButNeverOverflow() throws Exception {
    ResultSet rows = row("=new(3000000000:big,2.75:f,\"12\":t,\"x\":T,decimal(\"0.00000001\"):d)");
    assertEquals(3e9, rows.getDouble("BIG"));
    assertEquals(2, rows.getInt("f"));
    assertEquals(12, rows.getShort("t"));
    assertEquals("0.00000001", rows.getString("d"));
    assertEquals(8, rows.getMetaData().getScale(5));
    assertEquals("22003", fails("3000000000", () -> rows.getInt("big")).getSQLState());
    fails("cannot be read as Float", () -> row("=1e300").getFloat(1));
    fails("x cannot be read as Long", () -> rows.getLong("T"));
    fails("Its columns are", () -> rows.getInt("absent"));
    fails("no column 6", () -> rows.getInt(6));
    assertFalse(rows.next());
    fails("on no row", () -> rows.getInt(1));
  }

  @Test
  void timesAreCivilUnlessAZoneIsGiven() throws Exception {
    LocalDateTime skipped = LocalDateTime.parse("2031-03-09T02:30");
    assertEquals(skipped, row("=?", skipped).getObject(1, LocalDateTime.class));
    assertEquals("2031-03-09 02:30:00", row("=?", skipped).getString(1));
    assertEquals("Field 9 2", shown("=[day(?),hour(?)]", LocalDate.of(2031, 3, 9), LocalTime.of(2, 30)));

    Calendar utc = Calendar.getInstance(TimeZone.getTimeZone("UTC"));
    Timestamp noon = Timestamp.from(Instant.parse("2031-07-01T12:00:00Z"));
    PreparedStatement statement = connection.prepareStatement("=new(?1:time,hour(?1):hour)");
    statement.setTimestamp(1, noon, utc);
    ResultSet rows = statement.executeQuery();
    rows.next();
    assertEquals(12, rows.getInt("hour"));
    assertEquals(noon, rows.getTimestamp("time", utc));
  }

  @Test
  void settersConvert() throws Exception {
    PreparedStatement statement = connection.prepareStatement("=[?+1,?,?,?]");
    statement.setObject(1, "41", Types.INTEGER);
    statement.setCharacterStream(2, new StringReader("abc"), 2);
    statement.setFloat(4, 0.1f);
    fails("parameter 3", statement::executeQuery);
    statement.setNull(3, Types.DATE);
    assertEquals("Field 42 ab null 0.1", shown(statement.executeQuery()));
  }

  @Test
  void longResultsCrossBatches() throws Exception {
    String table = "=50000.new(~:id,if(~%7!=0,\"t\"/~):text,~%2==0:even,[~]:list)";
    for (String text : List.of(table, table + ".cursor()")) {
      ResultSet rows = query(text);
      for (int id = 1; id <= 50_000; id++) {
        assertTrue(rows.next());
        assertEquals(id, rows.getRow());
        assertEquals(id, rows.getInt(1));
        assertEquals(id % 7 == 0 ? null : "t" + id, rows.getString(2));
        assertEquals(id % 2 == 0, rows.getBoolean(3));
        assertEquals(List.of(id), rows.getObject(4));
      }
      assertFalse(rows.next());
      assertTrue(rows.isAfterLast());
    }
  }

  @Test
  void aTablesTypesComeFromAllItsRows() throws Exception {
    ResultSetMetaData columns = query("=20000.new(if(~>19999,1.5,1):a,if(~>19999,\"x\"):b,if(~>19999,\"x\",1):c)")
        .getMetaData();
    assertEquals(Types.DOUBLE, columns.getColumnType(1));
    assertEquals(Types.VARCHAR, columns.getColumnType(2));
    assertEquals(Types.JAVA_OBJECT, columns.getColumnType(3));
  }

  @Test
  void aCursorIsReadOnlyAsFarAsItIsWanted() throws Exception {
    write("endless.spl", "for\treturn new(#A1:n)");
    Statement statement = connection.createStatement();
    statement.setFetchSize(2);
    statement.setMaxRows(3);
    assertEquals("n 1 2 3", shown(statement.executeQuery("=cursor(\"endless.spl\")")));
    assertEquals("Field 1 2 3", shown(statement.executeQuery("=to(9)")));
  }

  @Test
  void aLateFailureIsNeverAnEarlyEnd() throws Exception {
    for (String text : List.of("=to(2000000).cursor().new(1\\(1900000-~):n)", "=20000.new(~:a)|[{b:1}]")) {
      ResultSet rows = query(text);
      fails("", () -> shown(rows));
      fails("", rows::next);
    }
  }

  @Test
  void aCachedRowSetTakesAResult() throws Exception {
    CachedRowSet cached = RowSetProvider.newFactory().createCachedRowSet();
    cached.populate(query("=3.new(~:id,string(~):text)"));
    assertTrue(cached.last());
    assertEquals("3", cached.getString("text"));
  }
}
