package dev.warren.federation.mesh;

import dev.warren.broker.contract.Contracts;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Tells a mesh peer this site's contracts whenever they change, and compares them with the peer's.
 */
final class ContractComparison {
  private SiteContracts own = new SiteContracts(List.of(), false);
  private @Nullable SiteContracts sent;

  /** Null until the peer has told them, which an older Warren never does. */
  private @Nullable SiteContracts peers;

  private List<SiteContracts.Difference> differences = List.of();
  private List<Object> source = List.of();

  void refresh(Contracts all, Predicate<String> exchanges) {
    // The topology changes far more often than its contracts, whose digests take time.
    List<Object> now =
        all.all().stream()
            .filter(each -> exchanges.test(each.definition().exchange()))
            .<Object>map(each -> List.of(each, all.history(each.name()).number()))
            .toList();
    if (!now.equals(source)) {
      source = now;
      own = SiteContracts.of(all, exchanges);
      receive(peers);
    }
  }

  /** Returns what the next update must carry, which then counts as sent. */
  @Nullable SiteContracts unsent() {
    SiteContracts before = sent;
    sent = own;
    return own.equals(before) ? null : own;
  }

  void receive(@Nullable SiteContracts told) {
    if (told != null) {
      peers = told;
      differences = own.differencesTo(told);
    }
  }

  List<SiteContracts.Difference> differences() {
    return differences;
  }
}
