package dev.warren.amqp10;

import dev.warren.amqp10.codec.Value;
import io.netty.buffer.ByteBuf;

/** One frame of a delivery from the client. It is valid only while it is being served. */
record TransferFrame(
    long handle,
    Value deliveryId,
    long format,
    boolean settled,
    boolean more,
    boolean aborted,
    ByteBuf payload) {
  static TransferFrame of(Value performative, ByteBuf payload) {
    Value[] fields = performative.fields(10);
    return new TransferFrame(
        fields[0].number(),
        fields[1],
        fields[3].isNull() ? 0 : fields[3].number(),
        fields[4].isTrue(),
        fields[5].isTrue(),
        fields[9].isTrue(),
        payload);
  }
}
