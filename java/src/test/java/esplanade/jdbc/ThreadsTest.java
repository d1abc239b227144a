package esplanade.jdbc;

import static org.junit.jupiter.api.Assertions.*;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Public, as scripts invoke it. */
public class ThreadsTest extends DriverTestBase {
  private static final Semaphore STARTED = new Semaphore(0);
  private static final String ANNOUNCED = "==invoke(esplanade.jdbc.ThreadsTest.start)\nfor\t>A1=1";

  private final ExecutorService threads = Executors.newCachedThreadPool();

  public static void start() {
    STARTED.release();
  }

  @AfterEach
  void stopThreads() {
    threads.shutdown();
  }

  private static SQLException failureOf(Future<?> work) {
    return assertInstanceOf(SQLException.class, assertThrows(ExecutionException.class, work::get).getCause());
  }

  @Test
  void aTimeOutStopsARunOrAFetch() throws Exception {
    Statement statement = connection.createStatement();
    statement.setQueryTimeout(1);
    assertThrows(SQLTimeoutException.class, () -> statement.execute(ENDLESS));
    write("stalls.spl", "for 100000\treturn new(A1:n)\nfor\t>x=1");
    ResultSet rows = statement.executeQuery("=cursor(\"stalls.spl\")");
    assertThrows(SQLTimeoutException.class, () -> shown(rows));
    assertEquals("Field 1", shown(statement.executeQuery("=1")));
  }

  @Test
  void cancellingStopsOneStatementOnce() throws Exception {
    Statement statement = connection.createStatement();
    ResultSet other = query("=to(20000).cursor()");
    Future<?> run = threads.submit(() -> statement.execute(ANNOUNCED));
    STARTED.acquire();
    statement.cancel();
    assertEquals("HY008", failureOf(run).getSQLState());
    assertTrue(shown(other).endsWith(" 20000"));

    ResultSet rows = statement.executeQuery("=to(20000).cursor()");
    statement.cancel();
    fails("cancelled", () -> shown(rows));
    assertEquals("Field 1", shown(statement.executeQuery("=1")));
  }

  @Test
  void closingAConnectionStopsItsWork() throws Exception {
    ResultSet rows = row("=[[1]]");
    Future<?> run = threads.submit(() -> query(ANNOUNCED));
    STARTED.acquire();
    connection.close();
    failureOf(run);
    fails("closed", () -> rows.getObject(1));
    fails("closed", connection::createStatement);
  }

  @Test
  void closingInTheMidstOfReadingIsAnError() throws Exception {
    write("endless.spl", "for\treturn new([#A1]:n)");
    for (int round = 0; round < 200; round++) {
      Statement statement = connection.createStatement();
      statement.setFetchSize(3);
      Future<?> reading = threads.submit(() -> {
        ResultSet rows = statement.executeQuery("=cursor(\"endless.spl\")");
        while (rows.next()) rows.getObject(1);
        return null;
      });
      Thread.sleep(round % 4);
      statement.close();
      failureOf(reading);
    }
  }

  @Test
  void manyThreadsShareAnEngineAndAConnection() throws Exception {
    query(">env(names,1000.new(~:id,\"n\"/~:name).keys@i(id)),env(calls,0)");
    write("look.spl", "#id=\n=lock(\"calls\")\n>env(calls,calls+1)\n=lock@u(\"calls\")\nreturn names.find(id).name");
    Callable<Void> work = () -> {
      for (int id = 1; id <= 200; id++) assertEquals("n" + id, value("call look(?)", id));
      return null;
    };
    for (Future<Void> done : threads.invokeAll(Collections.nCopies(8, work))) done.get();
    assertEquals(1600, number("=calls"));
  }

  @Test
  void endlessRecursionIsAnErrorOnAnyStack() throws Exception {
    for (int kilobytes : List.of(256, 1024, 8192)) {
      FutureTask<?> run = new FutureTask<>(() -> query("==func(A2,1)\nfunc\treturn func(A2,A2+1)"));
      new Thread(null, run, "recursion", kilobytes << 10).start();
      assertTrue(failureOf(run).getMessage().contains("too deeply"));
    }
  }

  /** Ends the JVM while scripts run on other threads. */
  public static void main(String[] words) throws Exception {
    Connection shared = DriverManager.getConnection("jdbc:esproc:local://");
    String busy = "==invoke(esplanade.jdbc.ThreadsTest.start)\nfor\t=300000.new(~%9:k,\"t\"/~:t).groups(k;max(t))";
    for (int i = 0; i < 3; i++) new Thread(new FutureTask<>(() -> shared.createStatement().execute(busy))).start();
    STARTED.acquire(3);
    Thread.sleep(100);
    System.exit(42);
  }

  @Test
  void theJvmCanExitWhileScriptsRun() throws Exception {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process child = new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), getClass().getName())
        .directory(folder.toFile()).redirectErrorStream(true).start();
    String said = new String(child.getInputStream().readAllBytes());
    assertEquals(42, child.waitFor(), said);
  }
}
