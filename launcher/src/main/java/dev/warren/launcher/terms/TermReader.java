package dev.warren.launcher.terms;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Parses a file that holds one Erlang term and a full stop. */
public final class TermReader {
  private static final int MAX_DEPTH = 64;
  private static final int MAX_TERMS = 200_000;
  private static final int MAX_ATOM_LENGTH = 255;
  private static final Pattern ATOM = Pattern.compile("\\p{Ll}[\\p{L}0-9_@]*+");
  private static final Pattern FUN = Pattern.compile("fun\\s++([\\w@']++:[\\w@']++/[0-9]++)");

  private static final Pattern CALL = Pattern.compile("(\\w++:\\w++)\\s*+\\(");

  private final TermScanner in;
  private int depth;
  private int terms;

  private TermReader(String text) {
    in = new TermScanner(text);
  }

  /**
   * An empty text is an error: it is what a failed write leaves, and would remove every shovel.
   *
   * @throws TermException at the first thing that is wrong
   */
  public static Term read(String text) {
    return new TermReader(text).file();
  }

  private Term file() {
    in.skipBlanks();
    if (in.atEnd()) {
      throw in.position().error("the file is empty; one that sets nothing holds [].");
    }
    Term term = term();
    expect(".", "a full stop after the term");
    in.skipBlanks();
    if (!in.atEnd()) {
      throw in.position().error("expected nothing after the full stop");
    }
    return term;
  }

  private Term term() {
    in.skipBlanks();
    Position at = in.position();
    if (++terms > MAX_TERMS) {
      throw at.error("a file may hold at most " + MAX_TERMS + " terms");
    } else if (in.take("[")) {
      return new Term.Sequence(at, items(at, "list", "]", this::term));
    } else if (in.take("{")) {
      return new Term.Tuple(at, items(at, "tuple", "}", this::term));
    } else if (in.take("#{")) {
      return new Term.Sequence(at, items(at, "map", "}", this::association));
    } else if (in.take("<<")) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      items(at, "binary", ">>", this::segment).forEach(bytes::writeBytes);
      return new Term.Text(at, bytes.toString(UTF_8));
    } else if (in.sees("\"")) {
      return new Term.Text(at, strings());
    } else if (in.sees("'")) {
      return atom(at, Literals.quoted(in, "an atom"));
    }
    return unquoted(at);
  }

  private Term unquoted(Position at) {
    MatchResult fun = in.take(FUN);
    if (fun != null) {
      return new Term.Fun(at, fun.group(1));
    }
    MatchResult call = in.take(CALL);
    if (call != null) {
      items(at, "call", ")", this::term);
      return new Term.Fun(at, call.group(1));
    }
    MatchResult atom = in.take(ATOM);
    if (atom != null) {
      return atom(at, atom.group());
    }
    Term number = Literals.number(in);
    if (number != null) {
      return number;
    } else if (in.atEnd()) {
      throw at.error("expected a term, and the file ends");
    } else if (in.sees("]") || in.sees("}")) {
      throw at.error("expected a term; is there a comma too many?");
    }
    throw at.error(
        "expected a term, such as an atom, a \"string\", a number, a [list] or a {tuple}");
  }

  private static Term atom(Position at, String name) {
    if (name.codePointCount(0, name.length()) > MAX_ATOM_LENGTH) {
      throw at.error("an atom may have at most " + MAX_ATOM_LENGTH + " characters");
    }
    return new Term.Atom(at, name);
  }

  /** Strings that follow each other are one. */
  private String strings() {
    StringBuilder text = new StringBuilder();
    while (in.sees("\"")) {
      text.append(Literals.quoted(in, "a string"));
      in.skipBlanks();
    }
    return text.toString();
  }

  private <T> List<T> items(Position start, String what, String end, Supplier<T> item) {
    if (++depth > MAX_DEPTH) {
      throw start.error("terms may nest at most " + MAX_DEPTH + " deep");
    }
    List<T> items = new ArrayList<>();
    if (!in.take(end)) {
      do {
        items.add(item.get());
      } while (in.take(","));
      if (!in.take(end)) {
        throw in.position()
            .error(
                "expected a comma, or %s to end the %s that begins at %d:%d"
                    .formatted(end, what, start.line(), start.column()));
      }
    }
    depth--;
    return List.copyOf(items);
  }

  private Term association() {
    Term key = term();
    expect("=>", "=> after the key of a map");
    return new Term.Tuple(key.at(), List.of(key, term()));
  }

  /** A string is taken as UTF-8 with or without {@code /utf8}, as its author meant it. */
  private byte[] segment() {
    Term segment = term();
    boolean utf8 = in.take("/");
    if (utf8) {
      expect("utf8", "utf8, the only type that a binary may name");
    }
    if (segment instanceof Term.Text text) {
      return text.value().getBytes(UTF_8);
    }
    int code = (int) segment.whole("a part of a binary", 0, utf8 ? Character.MAX_CODE_POINT : 255);
    return utf8 ? Character.toString(code).getBytes(UTF_8) : new byte[] {(byte) code};
  }

  private void expect(String token, String description) {
    if (!in.take(token)) {
      throw in.position().error("expected " + description);
    }
  }
}
