package dev.warren.broker.access;

import dev.warren.codec.Octets;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An operator's regular expression over names, which matches anywhere unless anchored. What a
 * {@link LinearPattern} cannot do, such as lookahead, is left to the JDK's backtracking engine,
 * where a match fails once it has taken more than linear time.
 */
public final class NamePattern {
  private static final int STEPS_PER_PATTERN_CHARACTER = 4;
  private static final int STEPS_PER_NAME_CHARACTER = 64;
  private static final int SPARE_STEPS = 2_000;

  private static final int MAX_LENGTH = 4096;

  /** Always matches. With transparent bounds it asks the text for its length, which is a step. */
  private static final String PROBE = "(?=)";

  private static final Logger LOG = LoggerFactory.getLogger(NamePattern.class);

  private final String source;
  private final @Nullable Pattern pattern;
  private final @Nullable LinearPattern linear;
  private volatile boolean reported;

  /**
   * Never throws, since the topology compiles patterns as it applies and recovers changes. Even a
   * {@link #check}ed one can fail there, on a thread that has less stack left.
   */
  public NamePattern(String regex) {
    this.source = regex;
    this.pattern = compileOrNull(regex);
    this.linear = pattern == null ? null : LinearPattern.of(regex);
  }

  /** Throws {@link PatternSyntaxException} for an expression that is malformed or too long. */
  public static void check(String regex) {
    compile(regex);
  }

  /** Whether it passes {@link #check}. */
  public static boolean isValid(String regex) {
    try {
      check(regex);
      return true;
    } catch (PatternSyntaxException malformed) {
      return false;
    }
  }

  private static @Nullable Pattern compileOrNull(String regex) {
    try {
      return compile(regex);
    } catch (PatternSyntaxException e) {
      LOG.warn("Pattern '{}' matches nothing: {}", regex, e.getDescription());
      return null;
    }
  }

  private static Pattern compile(String regex) {
    if (regex.length() > MAX_LENGTH) {
      throw new PatternSyntaxException("Longer than " + MAX_LENGTH + " characters", "", -1);
    }
    // Compile without probes first, since one would give a stray quantifier something to repeat.
    Pattern.compile(PatternTranslation.of(regex, ""));
    return Pattern.compile(PatternTranslation.of(regex, PROBE), Pattern.UNIX_LINES);
  }

  public boolean matches(String name) {
    // Only a key in a CC header can be longer than a name.
    if (pattern == null || name.length() > Octets.MAX_SHORT_LENGTH) {
      return false;
    }
    try {
      if (linear != null && LinearPattern.canRead(name)) {
        return linear.matches(name);
      }
      int steps =
          SPARE_STEPS
              + STEPS_PER_PATTERN_CHARACTER * source.length()
              + STEPS_PER_NAME_CHARACTER * name.length();
      return pattern.matcher(new MeteredText(name, steps)).useTransparentBounds(true).find();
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
    private int stepsLeft;

    MeteredText(String text, int steps) {
      this.stepsLeft = steps;
      this.text = text;
    }

    private void step() {
      if (--stepsLeft < 0) {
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
