package esplanade.jdbc;

import java.io.File;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Connections with the same settings share an engine. It lasts as long as the JVM, and so do its env values. */
final class Engine {
  private static final Map<List<Object>, Engine> OPEN = new HashMap<>();

  private final long address;

  private Engine(long address) {
    this.address = address;
  }

  static synchronized Engine of(Settings settings) throws SQLException {
    ClassPath classPath = new ClassPath();
    String config = configuration(settings.text("config"), classPath);
    String mainPath = settings.text("mainPath");
    String tempPath = settings.text("tempPath");
    int threads = settings.count("threads", 1024);
    long memoryLimit = (long) settings.count("memoryLimitMB", 999_999_999) << 20;
    List<Object> key = Arrays.asList(config, mainPath, tempPath, threads, memoryLimit);
    if (!OPEN.containsKey(key)) {
      NativeLibrary.load();
      OPEN.put(key, new Engine(Native.open(new Host(classPath), Wire.utf8(config), Wire.utf8(mainPath),
          Wire.utf8(tempPath), threads, memoryLimit)));
    }
    return OPEN.get(key);
  }

  /** The path of a file, or nothing if the engine is to look for one. */
  private static String configuration(String name, ClassPath classPath) throws SQLException {
    if (name.isEmpty()) return classPath.fileOf("raqsoftConfig.xml", "spl.toml");
    if (new File(name).isFile()) return new File(name).getAbsoluteFile().toPath().normalize().toString();
    String found = classPath.fileOf(name);
    if (!found.isEmpty()) return found;
    throw new SQLException("the configuration " + name + " is neither a file nor on the class path", "08001");
  }

  /** {@code form} is one of Native's. */
  Handle prepare(int form, String text) throws SQLException {
    return new Handle(Native.prepare(address, form, Wire.utf8(text)), Native::freeScript);
  }
}
