package dev.warren.federation.mesh;

import dev.warren.broker.node.Nodes;
import dev.warren.broker.node.ReportCodec;
import dev.warren.broker.topology.MeshPeer;
import dev.warren.concurrent.Futures;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes a question for a mesh peer to the node that has the link, and brings the answer back. */
final class PeerQuestions {
  private static final String ASK = "mesh.ask";
  private static final long NODE_WAIT_MS = MeshCalls.WAIT_MS + 1_000;

  @SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
  record Question(String vhost, String site, String service, byte[] bytes) {}

  @SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
  record Reply(byte @Nullable [] answer, @Nullable String error) {}

  private final Nodes nodes;
  private final Map<MeshPeer, PeerTraffic> traffic;
  private final Supplier<CompletableFuture<List<PeerReport>>> reports;

  PeerQuestions(
      Nodes nodes,
      Map<MeshPeer, PeerTraffic> traffic,
      Supplier<CompletableFuture<List<PeerReport>>> reports) {
    this.nodes = nodes;
    this.traffic = traffic;
    this.reports = reports;
    nodes.serve(
        ASK,
        request ->
            askHere(ReportCodec.unpack(request, Question.class)).thenApplyAsync(ReportCodec::pack));
  }

  CompletableFuture<byte[]> ask(Question question) {
    return (connectionFor(question).isPresent() ? askHere(question) : askThroughAnother(question))
        .orTimeout(NODE_WAIT_MS, TimeUnit.MILLISECONDS)
        .exceptionally(PeerQuestions::failed)
        .thenCompose(
            reply ->
                reply.answer == null
                    ? CompletableFuture.failedFuture(new IOException(reply.error))
                    : CompletableFuture.completedFuture(reply.answer));
  }

  private Optional<PeerTraffic.Connection> connectionFor(Question question) {
    return traffic.entrySet().stream()
        .filter(each -> each.getKey().site().equals(question.site))
        .filter(each -> each.getKey().queue().definition().vhost().equals(question.vhost))
        .flatMap(each -> each.getValue().newest().stream())
        .findAny();
  }

  private CompletableFuture<Reply> askHere(Question question) {
    return connectionFor(question)
        .map(
            connection ->
                connection
                    .ask(question.service, question.bytes)
                    .thenApply(answer -> new Reply(answer, null))
                    .exceptionally(PeerQuestions::failed))
        .orElseGet(PeerQuestions::linkIsDown);
  }

  private CompletableFuture<Reply> askThroughAnother(Question question) {
    return reports
        .get()
        .thenCompose(
            all ->
                all.stream()
                    .filter(report -> report.isOf(question.vhost, question.site))
                    .flatMap(report -> Stream.ofNullable(report.link()))
                    .max(Comparator.comparingLong(PeerReport.Link::sinceMs))
                    .map(
                        link ->
                            nodes
                                .call(link.node(), ASK, ReportCodec.pack(question))
                                .thenApplyAsync(bytes -> ReportCodec.unpack(bytes, Reply.class)))
                    .orElseGet(PeerQuestions::linkIsDown));
  }

  private static CompletableFuture<Reply> linkIsDown() {
    return CompletableFuture.completedFuture(new Reply(null, "the link is down"));
  }

  private static Reply failed(Throwable failure) {
    Throwable cause = Futures.cause(failure);
    return new Reply(
        null,
        cause instanceof TimeoutException
            ? "no answer came within " + MeshCalls.WAIT_MS / 1000 + " s"
            : Objects.requireNonNullElse(cause.getMessage(), cause.toString()));
  }
}
