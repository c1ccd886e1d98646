package dev.warren.management.live;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.report.MemoryReport;
import dev.warren.management.http.Json;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** Writes a node's memory under the names that RabbitMQ has for the parts of Erlang's. */
final class MemoryJson {
  /** The JVM keeps no such accounts, but rabbitmqadmin needs each of these. */
  private static final List<String> NOT_TOLD_APART =
      List.of(
          "connection_readers",
          "connection_writers",
          "connection_channels",
          "connection_other",
          "queue_procs",
          "quorum_queue_procs",
          "quorum_queue_dlx_procs",
          "stream_queue_procs",
          "stream_queue_replica_reader_procs",
          "stream_queue_coordinator_procs",
          "plugins",
          "metadata_store",
          "metrics",
          "mgmt_db",
          "mnesia",
          "quorum_ets",
          "metadata_store_ets",
          "other_ets",
          "msg_index",
          "atom",
          "other_system");

  private MemoryJson() {}

  static ObjectNode inBytes(MemoryReport memory) {
    ObjectNode json = parts(memory, bytes -> bytes).put("strategy", "rss");
    json.putObject("total")
        .put("erlang", memory.used())
        .put("allocated", memory.allocated())
        .put("rss", memory.resident());
    return json;
  }

  static ObjectNode inPercent(MemoryReport memory) {
    long whole = memory.allocated() + memory.other();
    return parts(memory, bytes -> Math.round(100.0 * bytes / whole)).put("total", 100);
  }

  private static ObjectNode parts(MemoryReport memory, LongUnaryOperator unit) {
    ObjectNode json =
        Json.object()
            .put("other_proc", unit.applyAsLong(memory.heap()))
            .put("binary", unit.applyAsLong(memory.buffers()))
            .put("code", unit.applyAsLong(memory.code()))
            .put("allocated_unused", unit.applyAsLong(memory.unused()))
            .put("reserved_unallocated", unit.applyAsLong(memory.other()));
    NOT_TOLD_APART.forEach(part -> json.put(part, 0));
    return json;
  }
}
