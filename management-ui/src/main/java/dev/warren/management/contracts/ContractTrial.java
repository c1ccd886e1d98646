package dev.warren.management.contracts;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.backlog.Backlog;
import dev.warren.broker.contract.BodyError;
import dev.warren.broker.contract.Contract;
import dev.warren.broker.contract.ContractDefinition;
import dev.warren.broker.json.Fields;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Refusals;
import dev.warren.codec.FieldTable;
import dev.warren.management.definitions.ContractRevision;
import dev.warren.management.definitions.ParameterJson;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.messages.QueueScan;
import dev.warren.queues.definition.QueueType;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.routing.ExchangeType;
import dev.warren.routing.Router;
import io.netty.buffer.ByteBufUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Tries a contract, or a new value for one, against the records of a stream. Nothing is changed or
 * counted. A long stream takes several requests, each of which says where the next begins.
 */
final class ContractTrial {
  private static final int EXAMPLES = 20;
  private static final long TURN_NS = TimeUnit.SECONDS.toNanos(2);

  /** Enough of a body to see that it is too large for a contract. */
  private static final int MAX_COPIED_BYTES = (4 << 20) + 1;

  @SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
  private record Body(long offset, byte[] bytes) {}

  private final Request request;
  private final Contract contract;
  private final Router<Contract> keys = ExchangeType.TOPIC.newRouter(FieldTable.EMPTY);
  private final long endNs = System.nanoTime() + TURN_NS;
  private final ObjectNode answer = Json.object();
  private final ArrayNode examples = answer.putArray("first");
  private long records;
  private long checked;
  private long violations;

  private ContractTrial(Request request) {
    this.request = request;
    Fields given = request.fields();
    given.checkKeys(Set.of("stream", "value", "from", "until"));
    String vhost = request.path("vhost");
    String name = request.path("name");
    Parameter tried =
        given.has("value")
            ? ParameterJson.read(vhost, Contract.COMPONENT, name, given)
            : HttpError.found(request.topology().parameter(vhost, Contract.COMPONENT, name));
    contract = Contract.onTrial(ContractDefinition.read(tried.json()));
    keys.bind(contract.definition().routingKey(), FieldTable.EMPTY, contract);
    answer.set("breaking", Json.texts(new ContractRevision(request.topology(), tried).breaking()));
  }

  static CompletableFuture<Response> answer(Request request) {
    return CompletableFuture.supplyAsync(
            () -> new ContractTrial(request), request.runtime().workers())
        .thenCompose(ContractTrial::run);
  }

  private CompletableFuture<Response> run() {
    Fields given = request.fields();
    String name = given.text("stream");
    Queue stream = request.vhost().queue(name);
    if (stream == null) {
      throw Refusals.noQueue(request.path("vhost"), name);
    } else if (stream.definition().type() != QueueType.STREAM) {
      throw HttpError.badRequest(stream.definition().describe() + " is not a stream");
    }
    long from = given.count("from", 0, Long.MAX_VALUE);
    long[] ends =
        given.has("until") ? new long[] {given.count("until", 0, Long.MAX_VALUE)} : new long[0];
    return request
        .atQueue(
            stream,
            session -> {
              Backlog backlog = session.backlog(name);
              return QueueScan.after(
                  from - 1, ends, backlog, QueueScan.PAGE_MESSAGES, page -> read(backlog, page));
            })
        .thenApply(
            done ->
                Response.json(
                    answer
                        .put("records", records)
                        .put("checked", checked)
                        .put("violations", violations)));
  }

  /** Copies a page's bodies, so that they are checked off the event loop. */
  private CompletableFuture<Boolean> read(Backlog backlog, Event.Browsed page) {
    List<Delivery> found = page.deliveries().list();
    List<Body> bodies = new ArrayList<>();
    for (Delivery record : found) {
      Message message = record.message();
      List<Contract> matched = new ArrayList<>();
      for (String key :
          Notes.routingKeys(message.address(), message.properties(), message.notes())) {
        keys.route(key, message.properties(), matched::add);
      }
      if (!matched.isEmpty()) {
        bodies.add(
            new Body(
                record.messageId(),
                ByteBufUtil.getBytes(
                    message.body(),
                    message.bodyOffset(),
                    Math.min(message.bodySize(), MAX_COPIED_BYTES))));
      }
    }
    records += found.size();
    answer
        .put("next", page.more() ? Long.valueOf(found.get(found.size() - 1).messageId() + 1) : null)
        .put("until", page.ends().length == 0 ? 0 : page.ends()[0]);
    return CompletableFuture.runAsync(
            () -> bodies.forEach(this::check), request.runtime().workers())
        .thenApplyAsync(done -> System.nanoTime() - endNs < 0, backlog.executor());
  }

  private void check(Body body) {
    checked++;
    BodyError error = contract.errorOf(body.bytes);
    if (error != null && ++violations <= EXAMPLES) {
      examples
          .addObject()
          .put("offset", body.offset)
          .put("path", error.path())
          .put("reason", error.reason());
    }
  }
}
