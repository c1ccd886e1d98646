package dev.warren.broker.topology;

/**
 * A named JSON value that configures a component, such as a shovel.
 *
 * @param vhost {@link #GLOBAL} for a global parameter, whose component is also empty
 */
public record Parameter(String vhost, String component, String name, String json) {
  public static final String GLOBAL = "";

  /** Leaves out the value, which may hold a password. */
  @Override
  public String toString() {
    return "Parameter[" + vhost + ", " + component + ", " + name + "]";
  }
}
