package dev.warren.broker.access;

import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An operator's regular expression over names, which matches anywhere unless anchored. Lookahead is
 * common in these, so a linear-time engine will not do; a match that takes too many steps fails.
 */
public final class NamePattern {
  /** Far above what an honest pattern needs for a name of 255 bytes. */
  private static final int STEP_LIMIT = 500_000;

  private static final int LONGEST = 4096;

  /** Always matches. With transparent bounds it asks the text for its length, which is a step. */
  private static final String PROBE = "(?=)";

  private static final Logger LOG = LoggerFactory.getLogger(NamePattern.class);

  private final String source;
  private final Pattern pattern;
  private volatile boolean reported;

  /**
   * Never throws, since the topology compiles patterns as it applies and recovers changes. Even a
   * {@link #check}ed one can fail there, on a thread that has less stack left.
   */
  public NamePattern(String regex) {
    this.source = regex;
    this.pattern = compileOrNothing(regex);
  }

  /** Throws {@link PatternSyntaxException} for an expression that is malformed or too long. */
  public static void check(String regex) {
    compile(regex);
  }

  private static Pattern compileOrNothing(String regex) {
    try {
      return compile(regex);
    } catch (PatternSyntaxException e) {
      LOG.warn("Pattern '{}' matches nothing: {}", regex, e.getDescription());
      return Pattern.compile("(?!)");
    }
  }

  private static Pattern compile(String regex) {
    if (regex.length() > LONGEST) {
      throw new PatternSyntaxException("Longer than " + LONGEST + " characters", "", -1);
    }
    // Without probes first: one would give a stray quantifier something to repeat.
    Pattern.compile(PatternTranslation.of(regex, ""));
    return Pattern.compile(PatternTranslation.of(regex, PROBE), Pattern.UNIX_LINES);
  }

  public boolean matches(String name) {
    try {
      return pattern.matcher(new MeteredText(name)).useTransparentBounds(true).find();
    } catch (OutOfSteps | StackOverflowError e) {
      if (!reported) {
        reported = true;
        LOG.warn("Pattern '{}' takes too long on '{}', and counts as no match", source, name);
      }
      return false;
    }
  }

  private static final class OutOfSteps extends RuntimeException {
    private static final long serialVersionUID = 1;

    OutOfSteps() {
      super(null, null, false, false);
    }
  }

  private static final class MeteredText implements CharSequence {
    private final String text;
    private int steps;

    MeteredText(String text) {
      this.text = text;
    }

    private void step() {
      if (++steps > STEP_LIMIT) {
        throw new OutOfSteps();
      }
    }

    @Override
    public char charAt(int index) {
      step();
      return text.charAt(index);
    }

    @Override
    public int length() {
      step();
      return text.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return text.subSequence(start, end);
    }

    @Override
    public String toString() {
      return text;
    }
  }
}
