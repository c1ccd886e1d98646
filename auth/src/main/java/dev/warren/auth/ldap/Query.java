package dev.warren.auth.ldap;

import java.util.List;

/** One of RabbitMQ's LDAP queries, which says yes or no. Its DNs and texts are patterns. */
public sealed interface Query {
  Query TRUE = new Constant(true);

  record Constant(boolean value) implements Query {}

  record Exists(String dn) implements Query {}

  record InGroup(String dn, String attribute) implements Query {}

  /** Searches for groups below {@code base}, or only among its children. */
  record InGroupNested(String dn, String attribute, String base, boolean subtree)
      implements Query {}

  /** The first case whose variable has its value decides. */
  record For(List<Case> cases) implements Query {}

  record Case(String variable, String value, Query query) {}

  record Not(Query query) implements Query {}

  record And(List<Query> queries) implements Query {}

  record Or(List<Query> queries) implements Query {}

  record Equals(Operand left, Operand right) implements Query {}

  record Match(Operand text, Operand regex) implements Query {}
}
