package esplanade.jdbc;

import static org.junit.jupiter.api.Assertions.*;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.jdbc.core.DataClassRowMapper;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.namedparam.NamedParameterJdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;
import sqlline.SqlLine;

/** The driver under the libraries and tools that applications use. */
class ClientsTest extends DriverTestBase {
  record Sale(int id, LocalDate day, BigDecimal amount) {}

  private HikariDataSource pool() {
    HikariConfig settings = new HikariConfig();
    settings.setDriverClassName("com.esproc.jdbc.InternalDriver");
    settings.setJdbcUrl(url);
    settings.setMaximumPoolSize(2);
    settings.setConnectionInitSql("=1");
    return new HikariDataSource(settings);
  }

  @Test
  void aSmallPoolServesManyThreads() {
    try (HikariDataSource pool = pool()) {
      JdbcTemplate jdbc = new JdbcTemplate(pool);
      IntStream.range(0, 500).parallel()
          .forEach(n -> assertEquals(n * n, jdbc.queryForObject("=?1*?1", Integer.class, n)));
      assertEquals(0, pool.getHikariPoolMXBean().getActiveConnections());
    }
  }

  @Test
  void springMapsRowsAndParameters() throws Exception {
    write("sales.spl", "#from=\n#count=\n=count.new(~:id,from+~:day,decimal(\"1.50\")*~:amount)");
    write("t.csv", "k,v\na,1\nb,2\n");
    try (HikariDataSource pool = pool()) {
      JdbcTemplate jdbc = new JdbcTemplate(pool);
      assertEquals(List.of(new Sale(1, LocalDate.of(2031, 3, 10), new BigDecimal("1.50"))),
          jdbc.query("call sales(?,?)", new DataClassRowMapper<>(Sale.class), LocalDate.of(2031, 3, 9), 1));
      assertEquals(List.of(Map.of("k", "b", "v", 2)), jdbc.queryForList("$select * from t.csv where v>?", 1));
      assertEquals(Arrays.asList(null, "x"), jdbc.queryForList("=[?,?]", String.class, null, "x"));
      assertEquals(3, new NamedParameterJdbcTemplate(jdbc).queryForObject(
          "select sum(v) from t.csv where k in (:keys)", Map.of("keys", List.of("a", "b")), Integer.class));
      assertEquals(2, jdbc.batchUpdate(">file(\"log.txt\").write@a(?)",
          List.of(new Object[] {"a"}, new Object[] {"b"})).length);
      assertEquals(List.of("a", "b"), new TransactionTemplate(new DataSourceTransactionManager(pool))
          .execute(status -> jdbc.queryForList("=file(\"log.txt\").read@n()", String.class)));
    }
  }

  @Test
  void springTranslatesFailures() {
    try (HikariDataSource pool = pool()) {
      JdbcTemplate jdbc = new JdbcTemplate(pool);
      jdbc.setQueryTimeout(1);
      assertThrows(QueryTimeoutException.class, () -> jdbc.execute(ENDLESS));
      String message = assertThrows(DataAccessException.class, () -> jdbc.execute("==1\n=A1\\0")).getMessage();
      assertTrue(message.contains("cell A2"), message);
      assertEquals(1, jdbc.queryForObject("=1", Integer.class));
    }
  }

  @Test
  void sqlLineRunsASession() throws Exception {
    write("two.spl", "#n=\nreturn n.new(~:id),\"done\"");
    write("t.csv", "k,v\na,1\nb,2\n");
    write("session.sql", "=6*7;\ncall two(2);\nselect k\nfrom t.csv where v=2;\n!tables\n!dbinfo\n");
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    SqlLine client = new SqlLine();
    client.setOutputStream(out);
    client.setErrorStream(out);
    String[] words = {"-u", url, "-n", "", "-p", "", "--outputformat=csv", "--run=" + folder.resolve("session.sql"),
      "--historyfile=" + folder.resolve("history")};
    SqlLine.Status status = client.begin(words, new ByteArrayInputStream(new byte[0]), false);
    String said = out.toString();
    assertEquals(SqlLine.Status.OK, status, said);
    for (String part : List.of("'Field'\n'42'", "'id'\n'1'\n'2'", "'done'", "'k'\n'b'", "TABLE_NAME", "Esplanade")) {
      assertTrue(said.contains(part), said);
    }
  }
}
