package dev.warren.launcher.settings;

/**
 * One {@code key = value} line, or its equal in a file of Erlang terms.
 *
 * @param written the value as it stands in the file, before any {@code $(...)} is replaced
 */
record Entry(Key key, String written, Place place) {
  /** Stands for an Erlang term that no line could hold. */
  static final String COMPOUND = "{...}";

  SettingsException error(String problem) {
    return place.error(key + " " + problem);
  }

  /** Shows the value as written, so that nothing from the environment is echoed. */
  SettingsException mustBe(String expected) {
    return error("must be " + expected + (key.isSecret() ? "" : ", not '" + written + "'"));
  }

  @Override
  public String toString() {
    return key.toString();
  }
}
