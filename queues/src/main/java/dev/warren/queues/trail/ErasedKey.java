package dev.warren.queues.trail;

import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.stream.Stream;

/**
 * The events of one key that are erased from the trail.
 *
 * @param untilMs those that were published later stay
 */
public record ErasedKey(
    long tag, String vhost, String header, long untilMs, List<String> exchanges) {
  /** Whether an arrival of this key is among them. */
  boolean covers(TrailContext context, long publishedMs) {
    return publishedMs <= untilMs
        && context.vhost.equals(vhost)
        && context.source.header().equals(header)
        && exchanges.contains(context.source.exchange());
  }

  /** Writes the tag's complement, so that a search of the files for the key does not find this. */
  public void write(ByteBuf out) {
    TrailSource.writeText(out.writeLong(~tag), vhost);
    TrailSource.writeText(out, header);
    out.writeLong(untilMs).writeInt(exchanges.size());
    exchanges.forEach(exchange -> TrailSource.writeText(out, exchange));
  }

  public static ErasedKey read(ByteBuf in) {
    return new ErasedKey(
        ~in.readLong(),
        TrailSource.readText(in),
        TrailSource.readText(in),
        in.readLong(),
        Stream.generate(() -> TrailSource.readText(in)).limit(in.readInt()).toList());
  }
}
