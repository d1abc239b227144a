package esplanade.jdbc;

import java.nio.charset.StandardCharsets;
import java.sql.SQLException;

/** The C API, through src/main/cpp. A long is the address of a handle; {@link Handle} keeps it valid. */
final class Native {
  static final int FILE = 0;
  static final int GRID = 1;
  static final int EXPRESSION = 2;

  private static final int MISUSED = 2;
  private static final int CANCELLED = 3;

  private Native() {}

  static native String version();

  /** Empty paths and zeros give the defaults. */
  static native long open(Host host, byte[] config, byte[] mainPath, byte[] tempPath, int threads,
      long memoryLimit) throws SQLException;

  static native long prepare(long engine, int form, byte[] text) throws SQLException;

  /** Takes a count and the arguments. Gives a count and the results, which {@link Rows#read} reads. */
  static native byte[] run(long script, byte[] arguments, long cancel) throws SQLException;

  /** Some of a sequence's members, or the next of a cursor's, for {@link Batch}. */
  static native byte[] batch(long rows, long begin, int count) throws SQLException;

  static native byte[] member(long sequence, int index) throws SQLException;

  static native long newCancel();
  static native void requestCancel(long cancel);
  static native void resetCancel(long cancel);
  static native void freeCancel(long cancel);
  static native void freeScript(long script);
  static native void freeValue(long value);

  /** The native methods throw through this. */
  private static void fail(int kind, byte[] message) throws SQLException {
    String text = new String(message, StandardCharsets.UTF_8);
    if (text.contains("libesplanade_parquet.so") && System.getProperty("esplanade.home") == null) {
      text += "\n  The jar lacks Parquet. Install Esplanade, and give its prefix, as in -Desplanade.home=/usr.";
    }
    throw kind == MISUSED ? Failures.misuse(text)
        : new SQLException(text, kind == CANCELLED ? Failures.CANCELLED : Failures.GENERAL);
  }
}
