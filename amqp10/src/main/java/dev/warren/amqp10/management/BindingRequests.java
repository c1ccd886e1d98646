package dev.warren.amqp10.management;

import dev.warren.amqp10.codec.PercentEncoding;
import dev.warren.amqp10.codec.ValueWriter;
import dev.warren.amqp10.message.FieldValues;
import dev.warren.broker.client.Session;
import dev.warren.broker.topology.Binding;
import dev.warren.broker.topology.Exchange;
import dev.warren.codec.FieldTable;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Serves one management request about bindings. A binding's path tells its arguments by a hash. */
final class BindingRequests {
  private static final String TO_QUEUE = "destination_queue";
  private static final String TO_EXCHANGE = "destination_exchange";

  private final Session session;
  private final ManagementRequest request;

  BindingRequests(Session session, ManagementRequest request) {
    this.session = session;
    this.request = request;
  }

  CompletableFuture<Void> bind() {
    request.allowOnly("binding", "source", TO_QUEUE, TO_EXCHANGE, "binding_key", "arguments");
    Binding wanted =
        binding(
            request.text("source"),
            request.text(TO_QUEUE),
            request.text(TO_EXCHANGE),
            request.text("binding_key"));
    return session
        .exchanges()
        .bind(
            wanted.source(),
            wanted.destination(),
            wanted.toQueue(),
            wanted.key(),
            request.arguments());
  }

  CompletableFuture<Void> unbind(String segment) {
    Map<String, String> parameters = ManagementRequest.parameters(segment, ";");
    Binding wanted = binding(parameters);
    String hash = parameters.getOrDefault("args", "");
    Optional<FieldTable> arguments =
        hash.isEmpty()
            ? Optional.of(FieldTable.EMPTY)
            : like(wanted).stream()
                .map(Binding::arguments)
                .filter(each -> hashOf(each).equals(hash))
                .findAny();
    return arguments
        .map(
            found ->
                session
                    .exchanges()
                    .unbind(
                        wanted.source(),
                        wanted.destination(),
                        wanted.toQueue(),
                        wanted.key(),
                        found))
        .orElseGet(() -> CompletableFuture.completedFuture(null));
  }

  ByteBuf list() {
    List<Binding> found = like(binding(request.query()));
    return request.reply(
        200,
        out -> {
          int list = out.beginList();
          found.forEach(binding -> write(out, binding));
          out.end(list, found.size());
        });
  }

  private static void write(ValueWriter out, Binding binding) {
    int map = out.beginMap();
    out.string("source")
        .string(binding.source())
        .string(binding.toQueue() ? TO_QUEUE : TO_EXCHANGE)
        .string(binding.destination())
        .string("binding_key")
        .string(binding.key())
        .string("location")
        .string(
            "/bindings/src=%s;dst%s=%s;key=%s;args=%s"
                .formatted(
                    PercentEncoding.encode(binding.source()),
                    binding.toQueue() ? "q" : "e",
                    PercentEncoding.encode(binding.destination()),
                    PercentEncoding.encode(binding.key()),
                    hashOf(binding.arguments())));
    FieldValues.writeArguments(out.string("arguments"), binding.arguments());
    out.end(map, 10);
  }

  private Binding binding(Map<String, String> parameters) {
    return binding(
        parameters.get("src"),
        parameters.get("dstq"),
        parameters.get("dste"),
        parameters.get("key"));
  }

  private Binding binding(
      @Nullable String source,
      @Nullable String queue,
      @Nullable String exchange,
      @Nullable String key) {
    return new Binding(
        session.context().vhost.name(),
        ManagementRequest.name(source),
        ManagementRequest.name(queue == null ? exchange : queue),
        queue != null,
        ManagementRequest.shortText(Objects.requireNonNullElse(key, "")),
        FieldTable.EMPTY);
  }

  /** Returns the bindings that differ from this one in their arguments at most. */
  private List<Binding> like(Binding wanted) {
    Exchange source = session.context().vhost.exchange(wanted.source());
    return source == null
        ? List.of()
        : source.bindings().stream()
            .filter(
                each ->
                    each.toQueue() == wanted.toQueue()
                        && each.destination().equals(wanted.destination())
                        && each.key().equals(wanted.key()))
            .toList();
  }

  private static String hashOf(FieldTable arguments) {
    ByteBuf encoded = Unpooled.buffer();
    arguments.write(encoded);
    return arguments.isEmpty()
        ? ""
        : UUID.nameUUIDFromBytes(ByteBufUtil.getBytes(encoded)).toString();
  }
}
