package esplanade.jdbc;

import java.io.UnsupportedEncodingException;
import java.net.URLDecoder;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** What a URL and its properties ask of an engine. The URL outranks the properties. */
final class Settings {
  static final String SCHEME = "jdbc:esproc:local:";
  static final List<String> NAMES = Arrays.asList("config", "mainPath", "tempPath", "threads", "memoryLimitMB");

  private final Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  Settings(String url, Properties properties) throws SQLException {
    // Pools and tools add properties of their own, such as a user, so only the URL is held to the names.
    for (String name : NAMES) {
      if (properties != null && properties.get(name) != null) values.put(name, properties.get(name).toString());
    }
    String query = url.substring(SCHEME.length()).replaceFirst("^/*", "");
    if (!query.isEmpty() && !query.startsWith("?")) {
      throw Failures.misuse("the driver reaches no servers. Write " + SCHEME + "//?config=FILE");
    }
    for (String pair : query.replaceFirst("^\\?", "").split("&")) {
      if (pair.isEmpty() || pair.equalsIgnoreCase("onlyServer=false")) continue;
      String[] parts = pair.split("=", 2);
      if (parts.length < 2 || NAMES.stream().noneMatch(parts[0]::equalsIgnoreCase)) {
        throw Failures.misuse("the URL cannot have " + parts[0] + ". Write NAME=VALUE, for a name in " + NAMES);
      }
      values.put(parts[0], decoded(parts[1]));
    }
  }

  private static String decoded(String text) throws SQLException {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), "UTF-8");
    } catch (IllegalArgumentException | UnsupportedEncodingException e) {
      throw Failures.misuse("the URL has a stray % in " + text + ". Write %25 for a percent sign.");
    }
  }

  /** Empty if it was not given. */
  String text(String name) throws SQLException {
    String text = values.getOrDefault(name, "");
    if (text.indexOf('\0') >= 0) throw Failures.misuse(name + " holds a zero character");
    return text;
  }

  /** Zero if it was not given. */
  int count(String name, int most) throws SQLException {
    String text = text(name);
    if (text.isEmpty()) return 0;
    if (text.matches("[1-9][0-9]{0,8}") && Integer.parseInt(text) <= most) return Integer.parseInt(text);
    throw Failures.misuse(name + " must be a whole number from 1 to " + most + ", not " + text);
  }
}
