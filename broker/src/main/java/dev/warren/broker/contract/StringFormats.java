package dev.warren.broker.contract;

import com.networknt.schema.ExecutionContext;
import com.networknt.schema.SchemaContext;
import com.networknt.schema.SchemaException;
import com.networknt.schema.format.Format;
import com.networknt.schema.format.Formats;
import com.networknt.schema.format.PatternFormat;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * Checks JSON Schema's standard values of {@code format}, each within a {@link ValidationBudget}.
 */
final class StringFormats {
  /**
   * These formats are parsed by a loop. The others use patterns, whose stack grows with the text.
   */
  private static final Set<String> OF_ANY_LENGTH =
      Set.of("uri", "uri-reference", "iri", "iri-reference");

  private static final int MAX_LENGTH = 1_000;
  private static final int CHARACTERS_PER_STEP = 4;
  private static final int STEPS_PER_CHECK = 16;
  private static final String POINTER = "(?:/(?:[^/~]|~[01])*+)*+";
  private static final String NAME = "(?:\\w|%\\p{XDigit}{2})++";
  private static final String VARIABLE = NAME + "(?:\\." + NAME + ")*+(?::[1-9]\\d{0,3}|\\*)?";

  /**
   * These replace the library's patterns, which refuse a '#' in a pointer and overflow the stack on
   * a long template.
   */
  private static final Map<String, String> OWN_PATTERNS =
      Map.of(
          "json-pointer",
          POINTER,
          "relative-json-pointer",
          "(?:0|[1-9]\\d*)(?:#|" + POINTER + ")",
          "uri-template",
          "(?:[^\\p{Cntrl} \"%<>\\\\^`{|}]|%\\p{XDigit}{2}|\\{[+#./;?&]?"
              + (VARIABLE + "(?:," + VARIABLE + ")*+})*+"));

  static final Set<String> NAMES =
      Set.of(
          ("date date-time time duration email idn-email hostname idn-hostname ipv4 ipv6 uri"
                  + " uri-reference iri iri-reference uri-template uuid json-pointer"
                  + " relative-json-pointer regex")
              .split(" ", -1));

  private StringFormats() {}

  /** Leaves the standard formats, and none of those that the library adds. */
  static void install(Map<String, Format> formats) {
    Map<String, Format> plain = new HashMap<>();
    Formats.DEFAULT.forEach(format -> plain.put(format.getName(), format));
    plain.put("regex", new Regex());
    plain.put("time", new TimeFormat(false));
    plain.put("date-time", new TimeFormat(true));
    OWN_PATTERNS.forEach(
        (name, regex) -> plain.put(name, PatternFormat.of(name, regex, "format." + name)));
    plain.keySet().retainAll(NAMES);
    formats.clear();
    plain.forEach((name, format) -> formats.put(name, new Bounded(format)));
  }

  private record Bounded(Format format) implements Format {
    @Override
    public String getName() {
      return format.getName();
    }

    @Override
    public String getMessageKey() {
      return format.getMessageKey();
    }

    @Override
    public boolean matches(ExecutionContext run, SchemaContext schema, String text) {
      if (text.length() > MAX_LENGTH && !OF_ANY_LENGTH.contains(getName())) {
        throw new SchemaException(
            "a string of format '%s' is longer than %d characters"
                .formatted(getName(), MAX_LENGTH));
      }
      ValidationBudget.charge(STEPS_PER_CHECK + text.length() / CHARACTERS_PER_STEP);
      return format.matches(run, schema, text);
    }
  }

  /**
   * Replaces the library's check, which would cache each body's text among the schema's own
   * patterns.
   */
  private static final class Regex implements Format {
    @Override
    public String getName() {
      return "regex";
    }

    @Override
    public String getMessageKey() {
      return "format.regex";
    }

    @Override
    public boolean matches(ExecutionContext run, String text) {
      try {
        Pattern.compile(text);
        return true;
      } catch (PatternSyntaxException e) {
        return false;
      }
    }
  }
}
