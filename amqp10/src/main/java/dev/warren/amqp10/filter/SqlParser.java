package dev.warren.amqp10.filter;

import dev.warren.amqp10.message.Sections;
import dev.warren.codec.Octets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.PrimitiveIterator;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Compiles a filter in RabbitMQ's subset of the SQL of "AMQP Filter Expressions", by recursive
 * descent.
 */
final class SqlParser {
  private static final int MAX_CHARS = 4_096;

  /** This also bounds how deep the parser and the result recurse. */
  private static final int MAX_TOKENS = 200;

  private static final long DEFAULT_PRIORITY = 4;
  private static final Pattern TOKEN =
      Pattern.compile(
          "\\s*+((?:'[^']*+')++|(?:\"[^\"]*+\")++|\\[(?:[^\\[\\]]++|\\[\\[|]])*+]|0x(?:[0-9A-F]{2})++"
              + "|\\d++(?:\\.\\d++(?:E[+-]?\\d++)?)?|[a-zA-Z]\\w*+(?:\\.[a-zA-Z]\\w*+)?|<>|!=|<=|>=|[=<>+\\-*/%(),])\\s*+");
  private static final Set<String> RESERVED =
      Set.of(
          "and or not like in is null escape true false exists nan inf lower upper left right substring utc date"
              .split(" "));

  private interface Expression {
    @Nullable Object of(Sections message);
  }

  private final Deque<String> tokens = new ArrayDeque<>();

  private SqlParser(String sql) {
    Matcher token = TOKEN.matcher(sql);
    for (int at = 0; at < sql.length(); at = token.end()) {
      require(
          sql.length() <= MAX_CHARS
              && tokens.size() < MAX_TOKENS
              && token.region(at, sql.length()).lookingAt());
      tokens.add(token.group(1));
    }
  }

  /** Returns null if the expression is malformed or too long. */
  static @Nullable Predicate<Sections> parse(String sql) {
    try {
      SqlParser parser = new SqlParser(sql);
      Expression whole = parser.or();
      require(parser.tokens.isEmpty());
      return message -> Objects.equals(true, whole.of(message));
    } catch (IllegalArgumentException malformed) {
      return null;
    }
  }

  private static void require(boolean wellFormed) {
    if (!wellFormed) {
      throw new IllegalArgumentException("malformed SQL filter");
    }
  }

  private String next() {
    require(!tokens.isEmpty());
    return tokens.removeFirst();
  }

  private boolean isNext(String... wanted) {
    return !tokens.isEmpty() && List.of(wanted).contains(tokens.getFirst());
  }

  private boolean takes(String wanted) {
    return isNext(wanted) && tokens.remove(wanted);
  }

  private Expression or() {
    Expression left = and();
    return takes("OR") ? joined(true, left, or()) : left;
  }

  private Expression and() {
    Expression left = not();
    return takes("AND") ? joined(false, left, and()) : left;
  }

  private static Expression joined(boolean decisive, Expression left, Expression right) {
    return message -> SqlOperators.join(decisive, left.of(message), right.of(message));
  }

  private Expression not() {
    return takes("NOT") ? negated(true, not()) : comparison();
  }

  private static Expression negated(boolean negates, Expression inner) {
    return negates ? message -> SqlOperators.not(inner.of(message)) : inner;
  }

  private Expression comparison() {
    Expression left = sum();
    if (isNext("=", "<>", "!=", "<", "<=", ">", ">=")) {
      String operator = next();
      Expression right = sum();
      return message -> SqlOperators.compare(operator, left.of(message), right.of(message));
    } else if (takes("IS")) {
      boolean negates = takes("NOT");
      require(takes("NULL"));
      return negated(negates, message -> left.of(message) == null);
    } else if (!isNext("NOT", "LIKE", "IN")) {
      return left;
    }
    return negated(takes("NOT"), takes("LIKE") ? like(left) : in(left));
  }

  private Expression in(Expression left) {
    require(takes("IN") && takes("("));
    List<Expression> choices = new ArrayList<>();
    do {
      choices.add(sum());
    } while (takes(","));
    require(takes(")"));
    return message -> {
      Object value = left.of(message);
      return value == null
          ? null
          : choices.stream().anyMatch(choice -> SqlOperators.areEqual(value, choice.of(message)));
    };
  }

  private Expression like(Expression left) {
    PrimitiveIterator.OfInt pattern = unquoted(next()).codePoints().iterator();
    int[] escape = takes("ESCAPE") ? unquoted(next()).codePoints().toArray() : new int[] {-1};
    require(escape.length == 1);
    List<int[]> parts = new ArrayList<>();
    IntStream.Builder part = IntStream.builder();
    while (pattern.hasNext()) {
      int character = pattern.nextInt();
      if (character == escape[0]) {
        require(pattern.hasNext());
        part.add(pattern.nextInt());
      } else if (character == '%') {
        int[] ended = part.build().toArray();
        require(parts.isEmpty() || ended.length <= LikePattern.MAX_INNER_CHARS);
        parts.add(ended);
        part = IntStream.builder();
      } else {
        part.add(character == '_' ? LikePattern.ANY : character);
      }
    }
    parts.add(part.build().toArray());
    LikePattern compiled = new LikePattern(parts);
    return message -> left.of(message) instanceof String text ? compiled.matches(text) : null;
  }

  private Expression sum() {
    Expression left = product();
    while (isNext("+", "-")) {
      left = calculated(left, next(), product());
    }
    return left;
  }

  private Expression product() {
    Expression left = signed();
    while (isNext("*", "/", "%")) {
      left = calculated(left, next(), signed());
    }
    return left;
  }

  private Expression signed() {
    return isNext("+", "-") ? calculated(message -> 0L, next(), signed()) : primary();
  }

  private static Expression calculated(Expression left, String operator, Expression right) {
    return message -> SqlOperators.calculate(operator, left.of(message), right.of(message));
  }

  private Expression primary() {
    if (takes("(")) {
      Expression inner = or();
      require(takes(")"));
      return inner;
    } else if (takes("UTC")) {
      require(takes("(") && takes(")"));
      return message -> System.currentTimeMillis();
    }
    String token = next();
    Object literal = literal(token);
    return literal == null ? field(token) : message -> literal;
  }

  private static @Nullable Object literal(String token) {
    if (token.equals("TRUE") || token.equals("FALSE")) {
      return token.equals("TRUE");
    } else if (token.startsWith("0x")) {
      return Octets.copyOf(HexFormat.of().parseHex(token.substring(2)));
    } else if (Character.isDigit(token.charAt(0))) {
      return token.contains(".") ? (Object) Double.valueOf(token) : (Object) Long.valueOf(token);
    }
    return token.startsWith("'") || token.startsWith("\"") ? unquoted(token) : null;
  }

  private static String unquoted(String token) {
    String quote = token.substring(0, 1);
    require(quote.equals("'") || quote.equals("\""));
    return token.substring(1, token.length() - 1).replace(quote + quote, quote);
  }

  private static Expression field(String token) {
    if (token.startsWith("[")) {
      return applicationProperty(
          token.substring(1, token.length() - 1).replace("[[", "[").replace("]]", "]"));
    }
    require(
        Character.isLetter(token.charAt(0)) && !RESERVED.contains(token.toLowerCase(Locale.ROOT)));
    int dot = token.indexOf('.');
    String name = token.substring(dot + 1);
    String section = token.substring(0, Math.max(0, dot));
    if (Set.of("", "a", "application_properties").contains(section)) {
      return applicationProperty(name);
    } else if (section.equals("h") || section.equals("header")) {
      require(name.equals("priority"));
      return message ->
          Objects.requireNonNullElse(message.header().fields(2)[1].simple(), DEFAULT_PRIORITY);
    }
    Sections.Field field = Sections.Field.named(name, '_');
    require(field != null && (section.equals("p") || section.equals("properties")));
    return message -> message.property(Objects.requireNonNull(field)).simple();
  }

  private static Expression applicationProperty(String name) {
    return message -> message.applicationProperties().described().get(name).simple();
  }
}
