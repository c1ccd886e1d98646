package dev.warren.management.definitions;

import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Fields;
import dev.warren.codec.FieldTable;
import java.util.List;

/** Reads the limits of users and virtual hosts from JSON. A negative one is no limit. */
public final class LimitsJson {
  private LimitsJson() {}

  public static FieldTable readForUser(Fields limits) {
    return read(limits, List.of("max-connections", "max-channels"));
  }

  public static FieldTable readForVhost(Fields limits) {
    return read(limits, List.of("max-connections", "max-queues"));
  }

  private static FieldTable read(Fields fields, List<String> known) {
    FieldTable limits = fields.toTable();
    for (String key : limits.entries().keySet()) {
      if (!known.contains(key)) {
        throw new DefinitionException(
            "'" + key + "' is not a limit; there are " + String.join(" and ", known));
      } else if (limits.number(key) == null) {
        throw Fields.mustBe(key, "a whole number");
      }
    }
    return limits;
  }
}
