package esplanade.jdbc;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;

/** Loads the engine: the jar's own copy, or that of the installation which {@code esplanade.home} names. */
final class NativeLibrary {
  private static final String PLATFORM = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
  private static boolean loaded;

  private NativeLibrary() {}

  static synchronized void load() throws SQLException {
    if (loaded) return;
    URL index = resource("index");
    try (BufferedReader names =
        new BufferedReader(new InputStreamReader(index.openStream(), StandardCharsets.UTF_8))) {
      // The linker then takes it for the one beside the JNI library, as they have one soname.
      String home = System.getProperty("esplanade.home");
      if (home != null) System.load(new File(home, "lib/libesplanade.so").getAbsolutePath());
      TemporaryFolder folder = new TemporaryFolder();
      for (String name = names.readLine(); name != null; name = names.readLine()) {
        folder.copy(resource(name), name);
      }
      System.load(folder.path.resolve("libesplanade_jni.so").toString());
    } catch (IOException | UnsatisfiedLinkError e) {
      throw new SQLException("cannot load Esplanade's native library: " + e.getMessage()
          + "\n  It needs a java.io.tmpdir that allows programs, and a system as new as the one that built it.",
          "08001", e);
    }
    loaded = true;
  }

  private static URL resource(String name) throws SQLException {
    URL url = NativeLibrary.class.getResource("/esplanade/native/" + PLATFORM + "/" + name);
    if (url != null) return url;
    throw new SQLException("this jar has no native library for " + PLATFORM + ". Build one there with make jar.",
        "08001");
  }
}
