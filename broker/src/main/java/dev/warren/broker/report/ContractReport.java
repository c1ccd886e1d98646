package dev.warren.broker.report;

import dev.warren.broker.contract.ContractCounts;
import java.util.List;

/** The counts of the contracts on one node. */
public record ContractReport(String node, List<ContractCounts> counts) {}
