package dev.warren.tests.federation;

import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Broker;
import dev.warren.tests.harness.SharedBroker;
import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** A test with two sites in the shared broker, and as many more as it asks for. */
@ExtendWith(SharedBroker.class)
abstract class FederationTest {
  private final Deque<Site> sites = new ArrayDeque<>();
  Api api;
  Broker broker;
  Site up;
  Site down;

  @BeforeEach
  final void makeSites(Api sharedApi, Broker sharedBroker) throws Exception {
    api = sharedApi;
    broker = sharedBroker;
    up = site();
    down = site();
  }

  final Site site() throws Exception {
    sites.push(new Site(api, broker));
    return sites.getFirst();
  }

  @AfterEach
  final void removeSites() {
    sites.forEach(Site::remove);
  }
}
