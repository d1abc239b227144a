package esplanade.jdbc;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** The application's classes and resources, also for threads that the engine started. */
final class ClassPath {
  private static final Map<String, String> COPIES = new HashMap<>();

  private final ClassLoader opener = Thread.currentThread().getContextClassLoader();

  private ClassLoader[] loaders() {
    return Stream.of(Thread.currentThread().getContextClassLoader(), opener, ClassPath.class.getClassLoader())
        .filter(Objects::nonNull).distinct().toArray(ClassLoader[]::new);
  }

  Class<?> load(String name) throws SQLException {
    ClassNotFoundException absent = null;
    for (ClassLoader loader : loaders()) {
      try {
        return Class.forName(name, true, loader);
      } catch (ClassNotFoundException e) {
        absent = e;
      }
    }
    throw new SQLException("the class " + name + " is not on the class path", absent);
  }

  /** The path of the first resource that exists, or nothing. One that is inside a jar is copied out, once. */
  String fileOf(String... names) throws SQLException {
    for (String name : names) {
      for (ClassLoader loader : loaders()) {
        URL url = loader.getResource(name.replaceFirst("^/", ""));
        try {
          String path = url == null ? "" : pathOf(url, name);
          if (new File(path).isFile() && !(url.getProtocol().equals("jar") && new File(path).length() == 0)) {
            return path;  // Folders are resources too. In a jar, they read as empty.
          }
        } catch (IOException | URISyntaxException e) {
          throw new SQLException("cannot read " + url + ": " + e, e);
        }
      }
    }
    return "";
  }

  private static synchronized String pathOf(URL url, String name) throws IOException, URISyntaxException {
    if (url.getProtocol().equals("file")) return new File(url.toURI()).getPath();
    // Cleaners of the temporary folder remove old files.
    if (!new File(COPIES.getOrDefault(url.toString(), "")).isFile()) {
      COPIES.put(url.toString(), new TemporaryFolder().copy(url, new File(name).getName()).toString());
    }
    return COPIES.get(url.toString());
  }
}
