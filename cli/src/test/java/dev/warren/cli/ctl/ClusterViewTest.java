package dev.warren.cli.ctl;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ClusterViewTest {
  @Test
  void aHostMayLackItsDomainButNotHaveAnother() {
    assertThat(ClusterView.isSameHost("rabbit@MQ-1", "mq-1.prod:25672")).isTrue();
    assertThat(ClusterView.isSameHost("rabbit@mq-1.staging", "rabbit@mq-1.prod")).isFalse();
    assertThat(ClusterView.isSameHost("rabbit@mq-1", "mq-10")).isFalse();
    assertThat(ClusterView.isSameHost("rabbit@10.0.0.1", "10.0.0.12:25672")).isFalse();
  }
}
