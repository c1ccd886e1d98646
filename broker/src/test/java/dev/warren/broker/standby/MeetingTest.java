package dev.warren.broker.standby;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.broker.topology.SiteRole;
import org.junit.jupiter.api.Test;

class MeetingTest {
  private static final SiteRole PRIMARY =
      SiteRole.ALONE.as(SiteRole.Kind.PRIMARY, 0).named("a").in(7, 1, 0);
  private static final SiteRole STANDBY = PRIMARY.as(SiteRole.Kind.STANDBY, 5).named("b");

  private static Meeting meet(SiteRole own, SiteRole other) {
    return Meeting.of(own, other, "new", 9);
  }

  @Test
  void aStandbyDoesNotFollowAPrimaryThatHasLostItsData() {
    assertThat(meet(STANDBY, SiteRole.ALONE).obstacle()).contains("has lost its data");
    assertThat(meet(SiteRole.ALONE, STANDBY).role()).isEqualTo(SiteRole.ALONE);
  }

  @Test
  void theLowerTermGivesWay() {
    SiteRole promoted = STANDBY.as(SiteRole.Kind.PRIMARY, 0).in(7, 2, 3);
    assertThat(meet(promoted, PRIMARY).role()).isEqualTo(promoted);
    assertThat(meet(PRIMARY, promoted).role().isStandby()).isTrue();
    assertThat(meet(STANDBY.in(7, 2, 3), PRIMARY).obstacle()).isNotNull();
  }

  @Test
  void aPrimaryOfAnotherFamilyIsLeftAlone() {
    assertThat(meet(PRIMARY, PRIMARY.in(8, 5, 0)).role()).isEqualTo(PRIMARY);
  }
}
