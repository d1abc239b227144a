package esplanade.jdbc;

import static org.junit.jupiter.api.Assertions.*;

import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Date;
import java.sql.Driver;
import java.sql.DriverManager;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;

class EngineTest extends DriverTestBase {
  /** For scripts to invoke. */
  public static final class Methods {
    public static String describe(long number, Date day, Object[] members) {
      return number + " " + day + " " + Arrays.deepToString(members);
    }

    public static Object rows(List<String> names) {
      return names.stream().map(name -> Map.of("name", name)).toList();
    }

    public static int twice(int number) {
      return 2 * number;
    }

    public static int overflow(int depth) {
      return overflow(depth + 1) + 1;
    }

    public static void refuse() {
      throw new IllegalStateException("not today");
    }
  }

  private static String invoke(String call) {
    return "invoke(\"" + Methods.class.getName() + "." + call.replaceFirst("^\\w+", "$0\"") + ")";
  }

  @Test
  void esProcsClassNameConnects() throws Exception {
    Driver driver = (Driver) Class.forName("com.esproc.jdbc.InternalDriver").getConstructor().newInstance();
    assertNull(driver.connect("jdbc:other://", null));
    Properties properties = new Properties();
    properties.putAll(Map.of("user", "anyone", "mainPath", folder.toString()));
    write("job.spl", "=7");
    connection = driver.connect("jdbc:esproc:local://", properties);
    assertEquals(7, number("call job"));
  }

  @Test
  void wrongSettingsAreRefused() throws Exception {
    write("bad.xml", "<Config>");
    fails("neither a file nor", () -> DriverManager.getConnection(url + "&config=absent.xml"));
    fails("bad.xml", () -> DriverManager.getConnection(url + "&config=" + folder.resolve("bad.xml")));
    fails("cannot have onlyServer", () -> DriverManager.getConnection(url + "&onlyServer=true"));
    fails("whole number", () -> DriverManager.getConnection(url + "&threads=-1"));
    fails("stray %", () -> DriverManager.getConnection(url + "&config=%"));
    fails("no servers", () -> DriverManager.getConnection("jdbc:esproc:local://host:1"));
  }

  @Test
  void connectionsWithTheSameSettingsShareEnvValues() throws Exception {
    query(">env(rates,3.new(~:id))");
    connection.close();
    connection = DriverManager.getConnection(url);
    assertEquals(3, number("=rates.len()"));
    connection = DriverManager.getConnection(url + "&threads=1");
    assertEquals(false, value("=ifv(rates)"));
  }

  @Test
  void theInitScriptRunsOnceAndMayInvoke() throws Exception {
    write("init.spl", ">env(answer," + invoke("twice,21") + ")");
    write("raqsoftConfig.xml", "<Config><Init><SPL>init.spl</SPL></Init></Config>");
    for (int expected : List.of(43, 44)) {
      connection = DriverManager.getConnection(url + "&config=" + folder.resolve("raqsoftConfig.xml"));
      assertEquals(expected, number("=(env(answer,answer+1),answer)"));
    }
  }

  @Test
  void scriptsAndTheConfigurationAreFoundInAJar() throws Exception {
    Path jar = folder.resolve("my app.jar");
    try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar))) {
      for (Map.Entry<String, String> entry : Map.of(
          "raqsoftConfig.xml",
          "<Config><Runtime><Esproc><mainPath>" + folder + "</mainPath></Esproc></Runtime></Config>",
          "jobs/", "",
          "jobs/outer.spl", "=call(\"inner.spl\")+\"!\"",
          "inner.spl", "=file(\"word.txt\").read()").entrySet()) {
        out.putNextEntry(new ZipEntry(entry.getKey()));
        out.write(entry.getValue().getBytes());
      }
    }
    write("word.txt", "found");
    ClassLoader usual = Thread.currentThread().getContextClassLoader();
    try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()})) {
      Thread.currentThread().setContextClassLoader(loader);
      for (String query : List.of("", "?config=raqsoftConfig.xml")) {
        connection = DriverManager.getConnection("jdbc:esproc:local://" + query);
        assertEquals("found!", value("call jobs/outer()"));
        fails("jobs", () -> query("call jobs()"));
      }
    } finally {
      Thread.currentThread().setContextClassLoader(usual);
    }
  }

  @Test
  void invokeCallsStaticMethods() throws Exception {
    assertEquals("ff", value("=invoke(java.lang.Integer.toHexString,255)"));
    assertEquals("1 2031-03-09 [a, [2]]", value("=" + invoke("describe,1,date(\"2031-03-09\"),[\"a\",[2]]")));
    assertEquals("[1, [2]]", value("=invoke@x(java.util.Arrays.deepToString,[1,[2]])"));
    assertEquals("name a b", shown("=" + invoke("rows,[\"a\",\"b\"]")));
    assertEquals("Field 2 4 6", shown("==0\nfork to(3)\treturn " + invoke("twice,A2") + "\nreturn A2"));
    assertEquals("400020000", row("=to(20000).cursor().total(sum(" + invoke("twice,~") + "))").getString(1));
  }

  @Test
  void invokeReportsFailures() {
    fails("not today", () -> query("=" + invoke("refuse")));
    fails("StackOverflowError", () -> query("=" + invoke("overflow,0")));
    fails("null cannot be passed as int", () -> query("=" + invoke("twice,null")));
    fails("0 public static methods", () -> query("=" + invoke("twice,1,2")));
    fails("4 public static methods", () -> query("=invoke(java.lang.Math.abs,1)"));
    fails("not on the class path", () -> query("=invoke(no.Such.method)"));
    fails("SPL has no value", () -> query("=invoke(java.lang.Thread.currentThread)"));
  }

  @Test
  void everyQuestionOfMetadataHasAnAnswer() throws Exception {
    DatabaseMetaData facts = connection.getMetaData();
    for (Method method : DatabaseMetaData.class.getDeclaredMethods()) {
      Object[] arguments = Arrays.stream(method.getParameterTypes())
          .map(type -> type == int.class ? (Object) 0 : type == boolean.class ? false : null).toArray();
      assertNotNull(method.invoke(facts, arguments), method.getName());
    }
    assertTrue(facts.getDriverVersion()
        .startsWith(facts.getDriverMajorVersion() + "." + facts.getDriverMinorVersion() + "."));
    assertEquals("TABLE_SCHEM,TABLE_CATALOG", shown(facts.getSchemas()));
    assertSame(connection, facts.getConnection().unwrap(Connection.class));
  }
}
