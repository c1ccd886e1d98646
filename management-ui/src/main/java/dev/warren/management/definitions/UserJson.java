package dev.warren.management.definitions;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.access.PasswordHash;
import dev.warren.broker.access.PasswordHash.Algorithm;
import dev.warren.broker.access.User;
import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Fields;
import dev.warren.broker.json.TableJson;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.NodeRules;
import dev.warren.codec.FieldTable;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads and writes the JSON of a user. */
public final class UserJson {
  private static final String HASH = "password_hash";
  private static final String ALGORITHM = "hashing_algorithm";

  private UserJson() {}

  /**
   * Slow if the entry has a plain {@code password}: keep it off event loops.
   *
   * @param current the user that this replaces, whose limits stay if the entry gives none
   */
  public static Change.PutUser read(
      String name, Fields entry, @Nullable User current, NodeRules rules) {
    return read(
        name,
        entry,
        current,
        rules,
        fault -> {
          throw fault;
        });
  }

  /**
   * Gives the user no password if {@code onUselessHash} returns. No password matches such a hash.
   */
  static Change.PutUser read(
      String name,
      Fields entry,
      @Nullable User current,
      NodeRules rules,
      Consumer<DefinitionException> onUselessHash) {
    Fields.checkName("name", name);
    FieldTable limits =
        current != null && !entry.has("limits")
            ? current.limits()
            : LimitsJson.readForUser(entry.object("limits"));
    // The oldest exports have a flag in place of tags.
    List<String> tags =
        !entry.has("tags") && entry.flag("administrator", false)
            ? List.of("administrator")
            : entry.words("tags");
    return new Change.PutUser(
        new User(name, password(entry, current, rules, onUselessHash), tags, limits),
        !entry.has("limits"));
  }

  private static PasswordHash password(
      Fields entry,
      @Nullable User current,
      NodeRules rules,
      Consumer<DefinitionException> onUselessHash) {
    String plain = entry.text("password", "");
    String base64 = entry.text(HASH, "").strip();
    if (base64.isEmpty()) {
      return plain.isEmpty()
          ? PasswordHash.NONE
          : hash(checked(plain, rules), current, rules.passwordHashing());
    } else if (!plain.isEmpty()) {
      throw new DefinitionException("has both 'password' and 'password_hash'");
    }
    int bytes;
    try {
      bytes = Base64.getDecoder().decode(base64).length;
    } catch (IllegalArgumentException e) {
      throw Fields.mustBe(HASH, "base64");
    }
    try {
      return new PasswordHash(algorithmOf(entry, bytes), base64);
    } catch (DefinitionException useless) {
      onUselessHash.accept(useless);
      return PasswordHash.NONE;
    }
  }

  private static String checked(String password, NodeRules rules) {
    String objection = rules.passwordRule().objectionTo(password);
    if (objection != null) {
      throw new DefinitionException("'password' is refused: " + objection);
    }
    return password;
  }

  /** Old exports name no algorithm, and no two algorithms' hashes have the same length. */
  private static Algorithm algorithmOf(Fields entry, int bytes) {
    return algorithms(entry).stream()
        .filter(algorithm -> algorithm.hashBytes() == bytes)
        .findAny()
        .orElseThrow(() -> Fields.mustBe(HASH, "a salt and a digest of its hashing algorithm"));
  }

  /**
   * Keeps the current hash if it matches. A new salt would count as a change, and end the user's
   * logins.
   */
  private static PasswordHash hash(String plain, @Nullable User current, Algorithm hashing) {
    return current != null
            && current.password().algorithm() == hashing
            && current.password().matches(plain)
        ? current.password()
        : PasswordHash.of(hashing, plain);
  }

  private static List<Algorithm> algorithms(Fields entry) {
    List<Algorithm> all = Arrays.asList(Algorithm.values());
    if (!entry.has(ALGORITHM)) {
      return all;
    }
    List<String> names = all.stream().map(Algorithm::wireName).toList();
    int index = names.indexOf(entry.text(ALGORITHM));
    if (index < 0) {
      throw Fields.mustBe(ALGORITHM, String.join(" or ", names));
    }
    return List.of(all.get(index));
  }

  public static ObjectNode write(User user) {
    ObjectNode entry =
        TableJson.NODES
            .objectNode()
            .put("name", user.name())
            .put(HASH, user.password().base64())
            .put(ALGORITHM, user.password().algorithm().wireName());
    entry.set("tags", TableJson.texts(user.tags()));
    return entry.set("limits", TableJson.write(user.limits()));
  }
}
