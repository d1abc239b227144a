package esplanade.jdbc;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;

/** A private folder for resources that must be real files. It goes when the JVM ends. */
final class TemporaryFolder {
  final Path path;

  TemporaryFolder() throws IOException {
    Path root = Files.createTempDirectory("esplanade").toAbsolutePath();
    root.toFile().deleteOnExit();
    // The engine looks for its modules from the folder above its own, so that must be private too.
    path = Files.createDirectory(root.resolve("lib"));
    path.toFile().deleteOnExit();
  }

  Path copy(URL resource, String name) throws IOException {
    Path file = path.resolve(name);
    file.toFile().deleteOnExit();
    try (InputStream in = resource.openStream()) {
      Files.copy(in, file);
    }
    return file;
  }
}
