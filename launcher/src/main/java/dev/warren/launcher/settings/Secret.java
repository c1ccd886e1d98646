package dev.warren.launcher.settings;

/** Text that stays hidden when the settings around it are printed. */
public record Secret(String reveal) {
  @Override
  public String toString() {
    return "(secret)";
  }
}
