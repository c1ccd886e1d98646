package dev.warren.broker.contract;

import dev.warren.codec.record.Tag;
import java.util.List;

/**
 * One numbered version of a contract.
 *
 * @param timeMs when it was set, or 0 if that is not known
 * @param user who set it; empty if it came with definitions
 * @param json the value of the contract's parameter
 * @param breaking the breaking changes that were forced with it
 */
@Tag("ContractVersion")
public record ContractVersion(
    @Tag("number") long number,
    @Tag("timeMs") long timeMs,
    @Tag("user") String user,
    @Tag("json") String json,
    @Tag("breaking") List<String> breaking) {
  public ContractDefinition definition() {
    return ContractDefinition.read(json);
  }
}
