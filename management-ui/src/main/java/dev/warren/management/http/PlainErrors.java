package dev.warren.management.http;

import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Puts RabbitMQ's codes and Erlang terms into words. Refusals are made in RabbitMQ's form first,
 * because its clients and tools parse them.
 */
public final class PlainErrors {
  private static final Map<String, String> CODES =
      Map.of(
          "Not_Authorized", "wrong name or password",
          "vhost_not_found", "no such vhost",
          "no_such_user", "no such user",
          "vhost_or_user_not_found", "no such vhost or user",
          "tags_not_present", "'tags' is required, though it may be empty");

  private record Term(Pattern pattern, String words) {
    Term(String regex, String words) {
      this(Pattern.compile(regex), words);
    }
  }

  /** Most terms must end the text, after a colon, so that a queue's name is not taken for one. */
  private static final List<Term> TERMS =
      List.of(
          last("\\{value_negative,(-\\d+)}", "$1 is negative, and must not be"),
          last("\\{value_zero,0}", "it must be more than 0"),
          last("\\{value_too_small,(\\d+)}", "$1 is too small"),
          last("\\{(?:value_too_large|max_value_exceeded),(\\d+)}", "$1 is too large"),
          last("\\{value_too_long,(\\d+)}", "it is longer than $1 bytes"),
          last("\\{unacceptable_type,(\\w+)}", "it cannot be of type '$1'"),
          last(
              "\\{unacceptable_type_in_header,\"(\\w+)\",\\w+}",
              "the header $1 must be a list of routing keys"),
          last(
              "(?:no_integer|\\{leftover_string,\".*\"})",
              "it must be a whole number of milliseconds"),
          last(
              "\\{invalid_stream_offset_arg,\\{longstr,<<\"(.*)\">>}}",
              "'$1' is no position in a stream"),
          last("invalid_max_age", "it must be a number and one of Y, M, D, h, m or s, such as 7D"),
          last("invalid_overflow", "it must be drop-head, reject-publish or reject-publish-dlx"),
          last("invalid_dlx_strategy", "it must be at-most-once or at-least-once"),
          last("invalid_queue_locator_arg", "it must be client-local or balanced"),
          last("routing_key_but_no_dlx_defined", "it needs x-dead-letter-exchange too"),
          last("\"expected integer, got \\w+\"", "it must be a whole number"),
          new Term("(invalid arg .*': )\"([^\"]*)\"$", "$1$2"),
          new Term("of queue type rabbit_(\\w+)_queue$", "of type $1"),
          new Term("<<\"(.{0,1024}?)\"(?:/utf8)?>>", "'$1'"),
          new Term("<<>>", "''"),
          new Term("type 'longstr'", "type 'text'"),
          new Term("expected longstr$", "expected text"));

  private PlainErrors() {}

  private static Term last(String regex, String words) {
    return new Term(": " + regex + "$", ": " + words);
  }

  /** Returns the reason in plain words, which may be the same text. */
  public static String of(String reason) {
    String text = CODES.getOrDefault(reason, reason);
    for (Term term : TERMS) {
      text = term.pattern.matcher(text).replaceAll(term.words);
    }
    return text;
  }
}
