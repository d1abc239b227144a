package esplanade.jdbc;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The {@code ?} and {@code ?2} of a statement, outside its quotes. */
final class Placeholders {
  private static final String MARKS = "|\\?\\?|\\?(?<number>[0-9]{0,4})|[(){};]";
  private static final Pattern IN_SPL = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|(?:'[^']*+')++" + MARKS);
  private static final Pattern IN_SQL = Pattern.compile("\"[^\"]*+\"|'[^']*+'|--.*|/\\*(?s:.*?)\\*/" + MARKS);

  /** The highest number that one has or takes. */
  int count;
  /** In SQL: where the semicolon before its own arguments is, or -1. */
  int semicolon = -1;
  /** In SPL: the text with a numbered placeholder for each one, and for each 'literal'. */
  String rewritten;
  /** What each of those stands for: the number of a parameter, or a String. */
  final List<Object> sources = new ArrayList<>();

  private int unnumbered;

  static Placeholders inSql(String text) {
    Placeholders found = new Placeholders();
    int depth = 0;
    for (Matcher token = IN_SQL.matcher(text); token.find() && found.semicolon < 0;) {
      char first = text.charAt(token.start());
      depth += first == '(' || first == '{' ? 1 : first == ')' || first == '}' ? -1 : 0;
      if (first == ';' && depth == 0) found.semicolon = token.start();
      if (token.group("number") != null) found.note(token.group("number"));
    }
    return found;
  }

  static Placeholders inSpl(String text) {
    Placeholders found = new Placeholders();
    StringBuffer rewritten = new StringBuffer();
    Matcher token = IN_SPL.matcher(text);
    while (token.find()) {
      if (token.group("number") != null) {
        found.sources.add(found.note(token.group("number")));
      } else if (text.charAt(token.start()) == '\'') {
        found.sources.add(text.substring(token.start() + 1, token.end() - 1).replace("''", "'"));
      } else {
        continue;
      }
      token.appendReplacement(rewritten, "?" + found.sources.size() + " ");
    }
    found.rewritten = token.appendTail(rewritten).toString();
    return found;
  }

  /** Comments and quoted constants have none. */
  static boolean hasUnnumbered(String cell) {
    return cell.indexOf('?') >= 0 && !cell.startsWith("/") && !cell.startsWith("'")
        && (cell.startsWith("$") ? inSpl(cell.substring(cell.indexOf(';') + 1)) : inSpl(cell)).unnumbered > 0;
  }

  private int note(String digits) {
    int number = digits.isEmpty() ? ++unnumbered : Integer.parseInt(digits);
    count = Math.max(count, number);
    return number;
  }
}
