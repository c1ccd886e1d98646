package dev.warren.broker.report;

import dev.warren.broker.contract.ContractCounts;
import java.util.List;

/** What contracts have seen on one node. */
public record ContractReport(String node, List<ContractCounts> counts) {}
