package dev.warren.broker.access;

import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An operator's regular expression over names, which matches anywhere unless anchored. Lookahead is
 * common in these, so a linear-time engine will not do; a match that takes too many steps fails.
 */
public final class NamePattern {
  /** Far above what an honest pattern needs for a name of 255 bytes, and a few milliseconds. */
  private static final int STEP_LIMIT = 500_000;

  private static final Logger LOG = LoggerFactory.getLogger(NamePattern.class);

  private final Pattern pattern;
  private volatile boolean reported;

  /** Throws {@link java.util.regex.PatternSyntaxException} for a malformed expression. */
  public NamePattern(String regex) {
    this.pattern = Pattern.compile(regex);
  }

  public boolean matches(String name) {
    try {
      return pattern.matcher(new MeteredText(name)).find();
    } catch (OutOfSteps | StackOverflowError e) {
      if (!reported) {
        reported = true;
        LOG.warn("Pattern '{}' takes too long on '{}', and counts as no match", pattern, name);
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

    @Override
    public char charAt(int index) {
      if (++steps > STEP_LIMIT) {
        throw new OutOfSteps();
      }
      return text.charAt(index);
    }

    @Override
    public int length() {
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
