package esplanade.jdbc;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.SQLException;
import java.util.Properties;
import java.util.logging.Logger;

/** Runs SPL inside this process, for URLs such as {@code jdbc:esproc:local://?config=raqsoftConfig.xml}. */
public class EsplanadeDriver implements Driver {
  static final int MAJOR_VERSION = 0;
  static final int MINOR_VERSION = 1;

  static {
    try {
      DriverManager.registerDriver(new EsplanadeDriver());
    } catch (SQLException e) {
      throw new ExceptionInInitializerError(e);
    }
  }

  @Override
  public Connection connect(String url, Properties properties) throws SQLException {
    return acceptsURL(url) ? new SplConnection(url, Engine.of(new Settings(url, properties))) : null;
  }

  @Override
  public boolean acceptsURL(String url) throws SQLException {
    if (url == null) throw Failures.misuse("the URL is null");
    return url.regionMatches(true, 0, Settings.SCHEME, 0, Settings.SCHEME.length());
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, Properties properties) {
    return Settings.NAMES.stream().map(name -> new DriverPropertyInfo(name, null))
        .toArray(DriverPropertyInfo[]::new);
  }

  @Override public int getMajorVersion() { return MAJOR_VERSION; }
  @Override public int getMinorVersion() { return MINOR_VERSION; }
  @Override public boolean jdbcCompliant() { return false; }
  @Override public Logger getParentLogger() { return Host.LOGGER; }
}
