package dev.warren.broker.topology;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.broker.json.Document;
import dev.warren.broker.json.Fields;
import dev.warren.broker.json.TableJson;
import dev.warren.codec.record.Tag;

/**
 * A runtime parameter: a named JSON value that configures a component, such as a shovel.
 *
 * @param vhost {@link #GLOBAL} for a global parameter, whose component is also empty
 * @param author whose rights it has where it acts on this broker: an internal user's name, {@link
 *     #OPERATOR}, or what a login backend has saved of its user
 */
@Tag("Parameter")
public record Parameter(
    @Tag("vhost") String vhost,
    @Tag("component") String component,
    @Tag("name") String name,
    @Tag("json") String json,
    @Tag("author") String author) {
  public static final String GLOBAL = "";

  /** The author that stands for whoever can change the node's files. No user has this name. */
  public static final String OPERATOR = "";

  /** The component of a hidden parameter that tells this broker from all others. It is set once. */
  public static final String IDENTITY = "identity";

  /** Creates a parameter whose author is the {@link #OPERATOR}. */
  public Parameter(String vhost, String component, String name, String json) {
    this(vhost, component, name, json, OPERATOR);
  }

  public Parameter by(String user) {
    return new Parameter(vhost, component, name, json, user);
  }

  /** Whether it is a global one that users set. Those with a component are the broker's own. */
  public boolean isGlobal() {
    return vhost.equals(GLOBAL) && component.isEmpty();
  }

  /** Leaves out the value, which may hold a password. */
  @Override
  public String toString() {
    return "Parameter[" + vhost + ", " + component + ", " + name + "]";
  }

  public JsonNode value() {
    try {
      return Document.JSON.readTree(json);
    } catch (JsonProcessingException e) {
      // Leave out the cause, which quotes the value.
      throw new IllegalStateException(this + " is not JSON");
    }
  }

  /** Its value, which must be an object. */
  public Fields fields() {
    return Fields.of(TableJson.NODES.objectNode().set("value", value())).object("value");
  }
}
