package dev.warren.launcher.terms;

/** Where a term begins. Both numbers count from 1, and a column is one Unicode character. */
public record Position(int line, int column) {
  public TermException error(String problem) {
    return new TermException(this, problem);
  }
}
