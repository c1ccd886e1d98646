package dev.warren.broker.publishing;

import static dev.warren.broker.topology.Refusals.precondition;

import dev.warren.broker.policy.QueueArguments;
import dev.warren.broker.session.SessionContext;
import dev.warren.codec.FieldValue;
import dev.warren.codec.PropertiesView;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Notes;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Validates a published message's {@code user_id}, {@code expiration}, and CC and BCC headers. */
public final class PropertyRules {
  private static final Pattern LEADING_INTEGER = Pattern.compile("[+-]?[0-9]+");
  private static final BigInteger MAX_DURATION_MS =
      BigInteger.valueOf(QueueArguments.MAX_DURATION_MS);

  private PropertyRules() {}

  public static void checkUser(String claimed, SessionContext session) {
    if (!session.access.mayPublishAs(claimed)) {
      throw precondition(
          "user_id property set to '%s' but authenticated user was '%s'"
              .formatted(claimed, session.principal().id()));
    }
  }

  public static void checkExpiration(String expiration) {
    Matcher integer = LEADING_INTEGER.matcher(expiration);
    String fault;
    if (!integer.lookingAt()) {
      fault = "no_integer";
    } else if (integer.end() < expiration.length()) {
      fault = "{leftover_string,\"" + expiration.substring(integer.end()) + "\"}";
    } else {
      BigInteger value = new BigInteger(expiration);
      if (value.signum() >= 0 && value.compareTo(MAX_DURATION_MS) <= 0) {
        return;
      }
      fault = (value.signum() < 0 ? "{value_negative," : "{value_too_large,") + value + "}";
    }
    throw precondition("invalid expiration '" + expiration + "': " + fault);
  }

  /** Returns all keys that route a message: its own, those in its CC header, and these BCC keys. */
  public static List<String> routingKeys(
      Address address, PropertiesView properties, List<String> blind) {
    List<String> keys = new ArrayList<>(List.of(address.routingKey().text()));
    keys.addAll(copyKeys(properties, "CC"));
    keys.addAll(blind);
    return keys;
  }

  /** The routing keys in a CC or BCC header. */
  public static List<String> copyKeys(PropertiesView properties, String header) {
    FieldValue value = properties.header(header);
    if (value != null && !(value instanceof FieldValue.Array)) {
      throw precondition(
          "invalid message: {unacceptable_type_in_header,\"%s\",%s}"
              .formatted(header, value.typeName()));
    }
    return Notes.texts(value);
  }
}
