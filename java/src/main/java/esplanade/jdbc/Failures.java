package esplanade.jdbc;

import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLNonTransientException;

/** The exceptions that several classes throw, with their SQL states. */
final class Failures {
  static final String GENERAL = "HY000";
  static final String CANCELLED = "HY008";

  private Failures() {}

  static SQLException misuse(String message) {
    return new SQLNonTransientException(message, "07000");
  }

  static SQLException outOfRange(Object time) {
    return misuse(time + " is out of the range of SPL's dates");
  }

  static SQLException closed(String what) {
    return new SQLNonTransientException("the " + what + " is closed", "HY010");
  }

  static SQLFeatureNotSupportedException unsupported(String what) {
    return new SQLFeatureNotSupportedException("Esplanade's driver does not support " + what, "0A000");
  }

  static void requireNotNegative(long number, String what) throws SQLException {
    if (number < 0) throw misuse("the " + what + " cannot be negative");
  }
}
