package dev.warren.auth.oauth2;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.access.Action;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScopesTest {
  private static Scopes of(String scope) {
    return Scopes.restore(new Scopes(List.of(scope), Map.of("sub", "a*")).save());
  }

  @ParameterizedTest
  @CsvSource({
    "read:mdm/hr.*, hr.people, true",
    "read:mdm/hr.*, hrxpeople, false",
    "write:mdm/*, q, false",
    "read:md/*, q, false",
    "read:*/*a, aa, true",
    "read:*/a*a, a, false",
    "read:*/a*b*c, a-c-b-c, true",
    "read:*/a%2Fb%2A, a/b*, true",
    "read:*/%2A, q, false",
    "read:*/%zz, %zz, false",
    "read:*/{vhost}-*, mdm-q, true",
    "read:*/{sub}, a*, true",
    "read:*/{sub}, ab, false",
    "read:*/{absent}*, q, false",
    "read:*, q, false",
    "read:*/*/key, q, true",
    "read:*/*/*/*, q, false"
  })
  void aScopeAllowsTheNamesThatItMatches(String scope, String name, boolean allowed) {
    assertThat(of(scope).allows("mdm", Action.READ, name)).isEqualTo(allowed);
  }

  @Test
  void aTopicNeedsAScopeWithARoutingKey() {
    assertThat(of("read:*/*").allowsTopic("mdm", Action.READ, "x", "k")).isFalse();
    assertThat(of("read:*/x/k*").allowsTopic("mdm", Action.READ, "x", "k.1")).isTrue();
    assertThat(of("read:*/x/#").readsAllTopics("mdm", "x")).isFalse();
    assertThat(of("read:*/x/*").readsAllTopics("mdm", "x")).isTrue();
  }
}
