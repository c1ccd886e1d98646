package dev.warren.auth.ldap;

import com.unboundid.ldap.sdk.DN;
import com.unboundid.ldap.sdk.Filter;
import com.unboundid.ldap.sdk.LDAPException;
import com.unboundid.ldap.sdk.SearchScope;
import dev.warren.broker.access.NamePattern;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Evaluates queries for one user. It asks the directory only where a query needs it. */
record Evaluation(Variables variables, Evaluation.Source directory) {
  /** Gives the connection to search on. */
  interface Source {
    Directory open();
  }

  /** A query about a missing entry is in error, and denies even under {@code not}. */
  private enum Verdict {
    YES,
    NO,
    ERROR;

    static Verdict of(boolean yes) {
      return yes ? YES : NO;
    }
  }

  boolean allows(Query query) throws LDAPException {
    return judge(query) == Verdict.YES;
  }

  private Verdict judge(Query query) throws LDAPException {
    if (query instanceof Query.Constant constant) {
      return Verdict.of(constant.value());
    } else if (query instanceof Query.Exists exists) {
      return matches(exists.dn(), Directory.ANY);
    } else if (query instanceof Query.InGroup group) {
      return matches(
          group.dn(), Filter.createEqualityFilter(group.attribute(), variables.userDn()));
    } else if (query instanceof Query.InGroupNested group) {
      return nested(group);
    } else if (query instanceof Query.For choice) {
      return firstCase(choice.cases());
    } else if (query instanceof Query.Not not) {
      Verdict inner = judge(not.query());
      return inner == Verdict.ERROR ? inner : Verdict.of(inner == Verdict.NO);
    } else if (query instanceof Query.And all) {
      return all(all.queries());
    } else if (query instanceof Query.Or any) {
      return any(any.queries());
    } else if (query instanceof Query.Equals pair) {
      List<String> left = values(pair.left(), variables::text);
      return Verdict.of(values(pair.right(), variables::text).stream().anyMatch(left::contains));
    }
    Query.Match match = (Query.Match) query;
    List<String> texts = values(match.text(), variables::text);
    return Verdict.of(
        values(match.regex(), variables::regex).stream()
            .map(NamePattern::new)
            .anyMatch(regex -> texts.stream().anyMatch(regex::matches)));
  }

  private Verdict firstCase(List<Query.Case> cases) throws LDAPException {
    for (Query.Case one : cases) {
      String value = variables.values().get(one.variable());
      if (value == null) {
        break;
      } else if (value.equals(one.value())) {
        return judge(one.query());
      }
    }
    return Verdict.ERROR;
  }

  private Verdict all(List<Query> queries) throws LDAPException {
    for (Query query : queries) {
      Verdict verdict = judge(query);
      if (verdict != Verdict.YES) {
        return verdict;
      }
    }
    return Verdict.YES;
  }

  private Verdict any(List<Query> queries) throws LDAPException {
    Verdict otherwise = Verdict.NO;
    for (Query query : queries) {
      Verdict verdict = judge(query);
      if (verdict == Verdict.YES) {
        return verdict;
      } else if (verdict == Verdict.ERROR) {
        otherwise = verdict;
      }
    }
    return otherwise;
  }

  private Verdict matches(String dn, Filter filter) throws LDAPException {
    return directory
        .open()
        .find(variables.dn(dn), SearchScope.BASE, filter)
        .map(found -> Verdict.of(!found.isEmpty()))
        .orElse(Verdict.ERROR);
  }

  /**
   * Climbs from the user through the groups that list it. Each is visited once, so a cycle ends.
   */
  private Verdict nested(Query.InGroupNested group) throws LDAPException {
    String wanted = variables.dn(group.dn());
    if (!DN.isValidDN(wanted)) {
      return Verdict.ERROR;
    }
    SearchScope scope = group.subtree() ? SearchScope.SUB : SearchScope.ONE;
    Set<DN> seen = new HashSet<>();
    Deque<String> members = new ArrayDeque<>(List.of(variables.userDn()));
    while (!members.isEmpty()) {
      Filter lists = Filter.createEqualityFilter(group.attribute(), members.remove());
      Optional<List<String>> parents = directory.open().find(group.base(), scope, lists);
      if (parents.isEmpty()) {
        return Verdict.ERROR;
      }
      for (String parent : parents.get()) {
        if (DN.equals(parent, wanted)) {
          return Verdict.YES;
        } else if (seen.add(new DN(parent))) {
          members.add(parent);
        }
      }
    }
    return Verdict.NO;
  }

  private List<String> values(Operand operand, UnaryOperator<String> fill) throws LDAPException {
    return operand instanceof Operand.Attribute attribute
        ? directory.open().values(variables.dn(attribute.dn()), attribute.name())
        : List.of(fill.apply(((Operand.Text) operand).pattern()));
  }
}
