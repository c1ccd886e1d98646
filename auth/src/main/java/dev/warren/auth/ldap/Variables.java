package dev.warren.auth.ldap;

import com.unboundid.ldap.sdk.RDN;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills {@code ${name}} in a pattern. A value is never read as part of the pattern. */
record Variables(Map<String, String> values) {
  static final String USER_DN = "user_dn";
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{([^}]*)}");

  /** A name such as {@code CORP\alice} also gives {@code ad_domain} and {@code ad_user}. */
  static Variables ofUser(String name) {
    String[] parts = name.split("\\\\", 2);
    return new Variables(
        parts.length == 2 && !parts[0].isEmpty() && !parts[1].isEmpty()
            ? Map.of("username", name, "ad_domain", parts[0], "ad_user", parts[1])
            : Map.of("username", name));
  }

  Variables with(Map<String, String> more) {
    Map<String, String> all = new HashMap<>(values);
    all.putAll(more);
    return new Variables(all);
  }

  String userDn() {
    return Objects.requireNonNull(values.get(USER_DN));
  }

  String text(String pattern) {
    return fill(pattern, (name, value) -> value);
  }

  String regex(String pattern) {
    return fill(pattern, (name, value) -> Pattern.quote(value));
  }

  /** A pattern without {@code =}, such as {@code ${username}@example.com}, is a name and no DN. */
  String dn(String pattern) {
    return pattern.contains("=")
        ? fill(pattern, (name, value) -> name.equals(USER_DN) ? value : escaped(value))
        : text(pattern);
  }

  private static String escaped(String value) {
    return new RDN("a", value).toMinimallyEncodedString().substring("a=".length());
  }

  private String fill(String pattern, BinaryOperator<String> encode) {
    return VARIABLE
        .matcher(pattern)
        .replaceAll(
            found -> {
              String value = values.get(found.group(1));
              return Matcher.quoteReplacement(
                  value == null ? found.group() : encode.apply(found.group(1), value));
            });
  }
}
