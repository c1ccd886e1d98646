package dev.warren.launcher.settings;

import java.math.BigInteger;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses sizes with units, such as {@code 500MB}. */
final class Sizes {
  private static final Pattern SIZE =
      Pattern.compile("([0-9]{1,18})(?:([kmgtp])(i?)b?)?", Pattern.CASE_INSENSITIVE);
  private static final String EXPECTED = "a whole size, such as 50000000, 500MB or 2GiB";

  /** MB is 1000² and MiB is 1024². */
  static final ValueType<Long> BYTES = new ValueType<>(EXPECTED, text -> parse(text, 1000));

  /** MB is 1024² too, as RabbitMQ reads frame_max. */
  static final ValueType<Long> BINARY_BYTES = new ValueType<>(EXPECTED, text -> parse(text, 1024));

  private Sizes() {}

  private static Optional<Long> parse(String text, int kilo) {
    Matcher size = SIZE.matcher(text);
    if (!size.matches()) {
      return Optional.empty();
    }
    BigInteger bytes = new BigInteger(size.group(1));
    if (size.group(2) != null) {
      int power = 1 + "kmgtp".indexOf(size.group(2).toLowerCase(Locale.ROOT));
      bytes = bytes.multiply(BigInteger.valueOf(size.group(3).isEmpty() ? kilo : 1024).pow(power));
    }
    return bytes.bitLength() < Long.SIZE ? Optional.of(bytes.longValue()) : Optional.empty();
  }
}
