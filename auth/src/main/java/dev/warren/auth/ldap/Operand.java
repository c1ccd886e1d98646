package dev.warren.auth.ldap;

/** What a {@link Query} compares. */
public sealed interface Operand {
  record Text(String pattern) implements Operand {}

  /** Each value of an entry's attribute. */
  record Attribute(String dn, String name) implements Operand {}
}
