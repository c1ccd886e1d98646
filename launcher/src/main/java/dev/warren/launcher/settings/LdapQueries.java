package dev.warren.launcher.settings;

import dev.warren.auth.ldap.Operand;
import dev.warren.auth.ldap.Query;
import dev.warren.broker.access.NamePattern;
import dev.warren.launcher.terms.Term;
import dev.warren.launcher.terms.TermException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads the Erlang terms of RabbitMQ's LDAP queries. A wrong one throws a {@link TermException}.
 */
record LdapQueries(@Nullable String groupBase) {

  /**
   * Checks a query where it stands in a file of terms, and returns it as a settings file has it.
   */
  static String asText(String key, Term term) {
    LdapQueries anyBase = new LdapQueries("");
    if (key.endsWith("tags")) {
      anyBase.tags(term);
    } else {
      anyBase.query(term);
    }
    return written(term);
  }

  private static String written(Term term) {
    if (term instanceof Term.Tuple tuple) {
      return tuple.items().stream()
          .map(LdapQueries::written)
          .collect(Collectors.joining(", ", "{", "}"));
    } else if (term instanceof Term.Sequence list) {
      return list.items().stream()
          .map(LdapQueries::written)
          .collect(Collectors.joining(", ", "[", "]"));
    }
    String quote = term instanceof Term.Atom ? "'" : "\"";
    String escaped =
        term.text("a part of a query").replace("\\", "\\\\").replace(quote, "\\" + quote);
    // A settings file would take "$(" for a reference.
    return quote + escaped.replace("$(", "\\x24(") + quote;
  }

  /** A tag that is listed twice is given if either query holds. */
  Map<String, Query> tags(Term list) {
    Map<String, Query> tags = new LinkedHashMap<>();
    for (Term item : list.list("the tag queries")) {
      List<Term> pair = item.tuple(2).orElseThrow(() -> item.at().error("expected {Tag, Query}"));
      tags.merge(
          pair.get(0).text("a tag"),
          query(pair.get(1)),
          (one, other) -> new Query.Or(List.of(one, other)));
    }
    return tags;
  }

  Query query(Term term) {
    List<Term> parts = term instanceof Term.Tuple tuple ? tuple.items() : List.of();
    String form = parts.isEmpty() ? "" : parts.get(0).text("a query's name") + "/" + parts.size();
    return switch (form) {
      case "constant/2" -> new Query.Constant(parts.get(1).truth("a constant"));
      case "exists/2" -> new Query.Exists(parts.get(1).text("a DN"));
      case "in_group/2", "in_group/3" ->
          new Query.InGroup(parts.get(1).text("a DN"), member(parts));
      case "in_group_nested/2", "in_group_nested/3", "in_group_nested/4" -> nested(term, parts);
      case "for/2" ->
          new Query.For(parts.get(1).list("the cases of for").stream().map(this::forCase).toList());
      case "not/2" -> new Query.Not(query(parts.get(1)));
      case "and/2" -> new Query.And(queries(parts.get(1)));
      case "or/2" -> new Query.Or(queries(parts.get(1)));
      case "equals/3" -> new Query.Equals(operand(parts.get(1)), operand(parts.get(2)));
      case "match/3" -> new Query.Match(operand(parts.get(1)), regex(parts.get(2)));
      default ->
          throw term.at()
              .error(
                  "expected an LDAP query: constant, exists, in_group, in_group_nested, for, 'not', 'and', 'or', equals or match, with its arguments");
    };
  }

  private List<Query> queries(Term list) {
    return list.list("the queries to combine").stream().map(this::query).toList();
  }

  private static String member(List<Term> parts) {
    return parts.size() > 2 ? parts.get(2).text("an attribute") : "member";
  }

  private Query nested(Term term, List<Term> parts) {
    String scope = parts.size() > 3 ? parts.get(3).text("a scope") : "subtree";
    if (!scope.matches("subtree|(single|one)_?level")) {
      throw term.at().error("a scope must be subtree or single_level");
    } else if (groupBase == null) {
      throw term.at().error("in_group_nested needs auth_ldap.group_lookup_base");
    }
    return new Query.InGroupNested(
        parts.get(1).text("a DN"), member(parts), groupBase, scope.equals("subtree"));
  }

  private Query.Case forCase(Term term) {
    List<Term> parts =
        term.tuple(3).orElseThrow(() -> term.at().error("expected {Variable, Value, Query}"));
    return new Query.Case(
        parts.get(0).text("a variable"), parts.get(1).text("a value"), query(parts.get(2)));
  }

  private static Operand regex(Term term) {
    Operand regex = operand(term);
    if (regex instanceof Operand.Text text
        && !NamePattern.isValid(text.pattern().replaceAll("\\$\\{[^}]*}", "x"))) {
      throw term.at().error("expected a regular expression");
    }
    return regex;
  }

  private static Operand operand(Term term) {
    if (term instanceof Term.Text) {
      return new Operand.Text(term.text("a string"));
    }
    return term.tuple(2)
        .filter(parts -> parts.get(0).isAtom("string"))
        .<Operand>map(parts -> new Operand.Text(parts.get(1).text("a string")))
        .or(
            () ->
                term.tuple(3)
                    .filter(parts -> parts.get(0).isAtom("attribute"))
                    .map(
                        parts ->
                            new Operand.Attribute(
                                parts.get(1).text("a DN"), parts.get(2).text("an attribute"))))
        .orElseThrow(() -> term.at().error("expected {string, Pattern} or {attribute, DN, Name}"));
  }
}
