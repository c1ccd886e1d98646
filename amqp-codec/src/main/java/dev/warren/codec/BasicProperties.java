package dev.warren.codec;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/**
 * A message's properties, decoded; null means absent. Strings stay as bytes, because clients put
 * binary ids in them and a rewrite must hand those on unchanged.
 *
 * @param timestamp seconds since the epoch
 */
public record BasicProperties(
    @Nullable Octets contentType,
    @Nullable Octets contentEncoding,
    @Nullable FieldTable headers,
    @Nullable Integer deliveryMode,
    @Nullable Integer priority,
    @Nullable Octets correlationId,
    @Nullable Octets replyTo,
    @Nullable Octets expiration,
    @Nullable Octets messageId,
    @Nullable Long timestamp,
    @Nullable Octets type,
    @Nullable Octets userId,
    @Nullable Octets appId,
    @Nullable Octets clusterId) {

  public static final BasicProperties EMPTY =
      new BasicProperties(
          null, null, null, null, null, null, null, null, null, null, null, null, null, null);

  /**
   * Consumes all of {@code in}, which starts at the flags word. Fails as {@link
   * PropertiesView#wrap} does.
   */
  public static BasicProperties read(ByteBuf in) {
    BasicProperties properties =
        new PropertiesView().wrap(in, in.readerIndex(), in.readableBytes()).decode();
    in.skipBytes(in.readableBytes());
    return properties;
  }

  /** Writes the flags word and the properties that are present. */
  public void write(ByteBuf out) {
    new PropertiesWriter(out)
        .octets(Property.CONTENT_TYPE, contentType)
        .octets(Property.CONTENT_ENCODING, contentEncoding)
        .table(Property.HEADERS, headers)
        .uint8(Property.DELIVERY_MODE, deliveryMode)
        .uint8(Property.PRIORITY, priority)
        .octets(Property.CORRELATION_ID, correlationId)
        .octets(Property.REPLY_TO, replyTo)
        .octets(Property.EXPIRATION, expiration)
        .octets(Property.MESSAGE_ID, messageId)
        .int64(Property.TIMESTAMP, timestamp)
        .octets(Property.TYPE, type)
        .octets(Property.USER_ID, userId)
        .octets(Property.APP_ID, appId)
        .octets(Property.CLUSTER_ID, clusterId);
  }

  public BasicProperties withHeaders(@Nullable FieldTable newHeaders) {
    return new BasicProperties(
        contentType,
        contentEncoding,
        newHeaders,
        deliveryMode,
        priority,
        correlationId,
        replyTo,
        expiration,
        messageId,
        timestamp,
        type,
        userId,
        appId,
        clusterId);
  }

  public BasicProperties withExpiration(@Nullable String newExpiration) {
    return new BasicProperties(
        contentType,
        contentEncoding,
        headers,
        deliveryMode,
        priority,
        correlationId,
        replyTo,
        newExpiration == null ? null : Octets.of(newExpiration),
        messageId,
        timestamp,
        type,
        userId,
        appId,
        clusterId);
  }

  public BasicProperties withoutUserId() {
    return userId == null
        ? this
        : new BasicProperties(
            contentType,
            contentEncoding,
            headers,
            deliveryMode,
            priority,
            correlationId,
            replyTo,
            expiration,
            messageId,
            timestamp,
            type,
            null,
            appId,
            clusterId);
  }

  public BasicProperties withReplyTo(@Nullable String newReplyTo) {
    return new BasicProperties(
        contentType,
        contentEncoding,
        headers,
        deliveryMode,
        priority,
        correlationId,
        newReplyTo == null ? null : Octets.of(newReplyTo),
        expiration,
        messageId,
        timestamp,
        type,
        userId,
        appId,
        clusterId);
  }

  public BasicProperties withTimestamp(long epochSeconds) {
    return new BasicProperties(
        contentType,
        contentEncoding,
        headers,
        deliveryMode,
        priority,
        correlationId,
        replyTo,
        expiration,
        messageId,
        epochSeconds,
        type,
        userId,
        appId,
        clusterId);
  }
}
