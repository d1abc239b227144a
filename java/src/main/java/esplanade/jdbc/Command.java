package esplanade.jdbc;

import java.sql.SQLException;
import java.sql.SQLSyntaxErrorException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A statement's text, turned into a prepared script. */
final class Command implements AutoCloseable {
  private static final int FLAGS = Pattern.CASE_INSENSITIVE | Pattern.DOTALL;
  private static final Pattern CALL =
      Pattern.compile("call(?<plural>s?)\\s++(?<name>[^(\\x00]++)(?:\\((?<arguments>.*)\\))?", FLAGS);
  private static final Pattern SQL = Pattern.compile("\\$|(select|with)\\b", FLAGS);
  private static final Pattern LEADING_COMMENTS = Pattern.compile("^(?:\\s++|--[^\\n]*+|/\\*.*?\\*/)++", FLAGS);
  /** What can start a grid, and no expression. */
  private static final Pattern GRID_START = Pattern.compile("[=>/\\r\\n]|#\\t|#\\w+=(?!=)");

  /** Whether the rows of a batch go to one run, as a sequence for each parameter. */
  boolean takesBatches;
  boolean isSql;
  int parameterCount;

  private Handle script;
  /** Whether exactly {@link #parameterCount} parameters must be set. If not, the engine checks them. */
  private boolean countIsKnown;
  /** Whether several cells have a bare {@code ?}, each of which the engine would take for the first. */
  private boolean isAmbiguous;
  /** For a call that has more than placeholders: an expression for the sequence of its arguments. */
  private Handle argumentList;
  private List<Object> sources;

  Command(Engine engine, String statement) throws SQLException {
    if (statement == null) throw Failures.misuse("the statement is null");
    String text = LEADING_COMMENTS.matcher(statement).replaceFirst("").trim();
    if (text.startsWith("==")) {
      // In esProc the second = belongs to the first cell. A whole grid may follow both, too.
      String rest = text.substring(2);
      boolean isWhole = GRID_START.matcher(rest).lookingAt();
      script = engine.prepare(Native.GRID, isWhole ? rest.replaceFirst("^\r?\n", "") : "=" + rest);
      parameterCount = Placeholders.inSpl(text).count;
      isAmbiguous = Arrays.stream(text.split("[\t\n]")).filter(Placeholders::hasUnnumbered).count() > 1;
    } else if (text.startsWith("=") || text.startsWith(">")) {
      script = text.startsWith("=") ? engine.prepare(Native.EXPRESSION, text.substring(1))
          : engine.prepare(Native.GRID, gridOf(text));
      parameterCount = Placeholders.inSpl(text).count;
    } else if (SQL.matcher(text).lookingAt()) {
      prepareSql(engine, withoutSemicolon(text.startsWith("$") ? text : "$" + text));
    } else {
      prepareCall(engine, withoutSemicolon(text));
    }
  }

  private static String withoutSemicolon(String text) {
    return text.endsWith(";") ? text.substring(0, text.length() - 1).trim() : text;
  }

  /** Under a header line, escapes let a cell hold any text. */
  private static String gridOf(String cell) {
    return "#\tA\n1\t" + cell.replace("\\", "\\\\").replace("\t", "\\t").replace("\r", "\\r").replace("\n", "\\n");
  }

  private void prepareSql(Engine engine, String text) throws SQLException {
    Placeholders found = Placeholders.inSql(text);
    boolean hasArguments = found.semicolon >= 0;
    isSql = true;
    countIsKnown = true;
    parameterCount = hasArguments ? Placeholders.inSpl(text.substring(found.semicolon)).count : found.count;
    String arguments = hasArguments || parameterCount == 0 ? ""
        : IntStream.rangeClosed(1, parameterCount).mapToObj(n -> "?" + n).collect(Collectors.joining(",", ";", ""));
    script = engine.prepare(Native.GRID, gridOf(text + arguments) + "\n2\treturn A1");
  }

  private void prepareCall(Engine engine, String text) throws SQLException {
    boolean isEscape = text.startsWith("{") && text.endsWith("}");
    Matcher call = CALL.matcher(isEscape ? text.substring(1, text.length() - 1).trim() : text);
    if (!call.matches()) {
      throw new SQLSyntaxErrorException("this is no statement: " + text.substring(0, Math.min(text.length(), 60))
          + "\n  Write call name(?,...), calls name(?,...), =expression, ==grid or $select.", "42000");
    }
    takesBatches = !call.group("plural").isEmpty();
    script = engine.prepare(Native.FILE, call.group("name").trim().replaceFirst("^\"(.*)\"$", "$1"));
    String arguments = call.group("arguments");
    if (arguments == null) return;
    Placeholders found = Placeholders.inSpl(arguments);
    countIsKnown = true;
    parameterCount = found.count;
    sources = found.sources;
    String plain = IntStream.range(0, found.count).mapToObj(n -> "?").collect(Collectors.joining(","));
    try {
      if (arguments.replaceAll("\\s", "").equals(plain)) return;
      if (sources.contains(0)) throw Failures.misuse("parameters count from ?1");
      argumentList = engine.prepare(Native.EXPRESSION, "[" + found.rewritten + "]");
    } catch (SQLException e) {
      close();
      throw e;
    }
  }

  void requireParameter(int number) throws SQLException {
    int most = countIsKnown ? parameterCount : Short.MAX_VALUE;
    if (number < 1 || number > most) {
      throw Failures.misuse("there is no parameter " + number + ". The statement takes up to " + most + ".");
    }
  }

  /** Runs it once, for one row of parameters, or for several if it takes batches. */
  List<Rows> run(List<List<Object>> rows, long cancel) throws SQLException {
    if (!takesBatches) return run(script, arguments(rows.get(0), cancel), cancel);
    List<List<Object>> columns = new ArrayList<>();
    for (List<Object> row : rows) {
      List<Object> arguments = arguments(row, cancel);
      if (row == rows.get(0)) arguments.forEach(argument -> columns.add(new ArrayList<>()));
      if (arguments.size() != columns.size()) throw Failures.misuse("the batch's rows differ in length");
      for (int i = 0; i < columns.size(); i++) columns.get(i).add(arguments.get(i));
    }
    return run(script, columns, cancel);
  }

  private List<Object> arguments(List<Object> parameters, long cancel) throws SQLException {
    if (countIsKnown && parameters.size() < parameterCount) throw Parameters.unset(parameters.size() + 1);
    if (isAmbiguous && parameters.size() > 1) {
      throw Failures.misuse("several cells of the grid have a ?, so number them: ?1, ?2 and so on");
    }
    if (argumentList == null) return parameters;
    List<Object> values = new ArrayList<>();
    for (Object source : sources) values.add(source instanceof Integer ? parameters.get((int) source - 1) : source);
    try (Rows list = run(argumentList, values, cancel).get(0)) {
      return list.members();
    }
  }

  private static List<Rows> run(Handle script, List<?> arguments, long cancel) throws SQLException {
    byte[] bytes = new Wire().all(arguments).bytes();
    return Rows.read(script.use(address -> Native.run(address, bytes, cancel)));
  }

  @Override
  public void close() {
    script.close();
    if (argumentList != null) argumentList.close();
  }
}
