package dev.warren.codec;

import io.netty.buffer.ByteBuf;

/**
 * The methods that publish, deliver and settle messages. A routing key is any bytes, not only text.
 */
public sealed interface BasicMethod extends Method {

  record Qos(long prefetchSize, int prefetchCount, boolean global) implements BasicMethod {
    static Qos read(ArgumentReader in) {
      return new Qos(in.uint32(), in.uint16(), in.bit());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).uint32(prefetchSize).uint16(prefetchCount).bits(global);
    }

    @Override
    public MethodType type() {
      return MethodType.BASIC_QOS;
    }
  }

  record QosOk() implements BasicMethod {
    @Override
    public MethodType type() {
      return MethodType.BASIC_QOS_OK;
    }
  }

  record Consume(
      String queue,
      String consumerTag,
      boolean noLocal,
      boolean noAck,
      boolean exclusive,
      boolean noWait,
      FieldTable arguments)
      implements BasicMethod {
    static Consume read(ArgumentReader in) {
      in.uint16(); // reserved
      return new Consume(
          in.shortText(), in.shortText(), in.bit(), in.bit(), in.bit(), in.bit(), in.table());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out)
          .uint16(0)
          .shortText(queue)
          .shortText(consumerTag)
          .bits(noLocal, noAck, exclusive, noWait)
          .table(arguments);
    }

    @Override
    public MethodType type() {
      return MethodType.BASIC_CONSUME;
    }
  }

  record ConsumeOk(String consumerTag) implements BasicMethod {
    static ConsumeOk read(ArgumentReader in) {
      return new ConsumeOk(in.shortText());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).shortText(consumerTag);
    }

    @Override
    public MethodType type() {
      return MethodType.BASIC_CONSUME_OK;
    }
  }

  record Cancel(String consumerTag, boolean noWait) implements BasicMethod {
    static Cancel read(ArgumentReader in) {
      return new Cancel(in.shortText(), in.bit());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).shortText(consumerTag).bits(noWait);
    }

    @Override
    public MethodType type() {
      return MethodType.BASIC_CANCEL;
    }
  }

  record CancelOk(String consumerTag) implements BasicMethod {
    static CancelOk read(ArgumentReader in) {
      return new CancelOk(in.shortText());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).shortText(consumerTag);
    }

    @Override
    public MethodType type() {
      return MethodType.BASIC_CANCEL_OK;
    }
  }

  record Publish(String exchange, Octets routingKey, boolean mandatory, boolean immediate)
      implements BasicMethod {
    static Publish read(ArgumentReader in) {
      in.uint16(); // reserved
      return new Publish(in.shortOctets().text(), in.shortOctets(), in.bit(), in.bit());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out)
          .uint16(0)
          .shortText(exchange)
          .shortOctets(routingKey)
          .bits(mandatory, immediate);
    }

    @Override
    public MethodType type() {
      return MethodType.BASIC_PUBLISH;
    }
  }

  record Return(int replyCode, String replyText, String exchange, Octets routingKey)
      implements BasicMethod {
    static Return read(ArgumentReader in) {
      return new Return(in.uint16(), in.shortText(), in.shortText(), in.shortOctets());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out)
          .uint16(replyCode)
          .shortText(replyText)
          .shortText(exchange)
          .shortOctets(routingKey);
    }

    @Override
    public MethodType type() {
      return MethodType.BASIC_RETURN;
    }
  }

  record Deliver(
      String consumerTag, long deliveryTag, boolean redelivered, String exchange, Octets routingKey)
      implements BasicMethod {
    static Deliver read(ArgumentReader in) {
      return new Deliver(in.shortText(), in.int64(), in.bit(), in.shortText(), in.shortOctets());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out)
          .shortText(consumerTag)
          .int64(deliveryTag)
          .bits(redelivered)
          .shortText(exchange)
          .shortOctets(routingKey);
    }

    @Override
    public MethodType type() {
      return MethodType.BASIC_DELIVER;
    }
  }

  record Get(String queue, boolean noAck) implements BasicMethod {
    static Get read(ArgumentReader in) {
      in.uint16(); // reserved
      return new Get(in.shortText(), in.bit());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).uint16(0).shortText(queue).bits(noAck);
    }

    @Override
    public MethodType type() {
      return MethodType.BASIC_GET;
    }
  }

  record GetOk(
      long deliveryTag, boolean redelivered, String exchange, Octets routingKey, long messageCount)
      implements BasicMethod {
    static GetOk read(ArgumentReader in) {
      return new GetOk(in.int64(), in.bit(), in.shortText(), in.shortOctets(), in.uint32());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out)
          .int64(deliveryTag)
          .bits(redelivered)
          .shortText(exchange)
          .shortOctets(routingKey)
          .uint32(messageCount);
    }

    @Override
    public MethodType type() {
      return MethodType.BASIC_GET_OK;
    }
  }

  record GetEmpty() implements BasicMethod {
    static GetEmpty read(ArgumentReader in) {
      in.shortOctets(); // reserved
      return new GetEmpty();
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).shortText("");
    }

    @Override
    public MethodType type() {
      return MethodType.BASIC_GET_EMPTY;
    }
  }

  record Ack(long deliveryTag, boolean multiple) implements BasicMethod {
    static Ack read(ArgumentReader in) {
      return new Ack(in.int64(), in.bit());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).int64(deliveryTag).bits(multiple);
    }

    @Override
    public MethodType type() {
      return MethodType.BASIC_ACK;
    }
  }

  record Reject(long deliveryTag, boolean requeue) implements BasicMethod {
    static Reject read(ArgumentReader in) {
      return new Reject(in.int64(), in.bit());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).int64(deliveryTag).bits(requeue);
    }

    @Override
    public MethodType type() {
      return MethodType.BASIC_REJECT;
    }
  }

  record RecoverAsync(boolean requeue) implements BasicMethod {
    static RecoverAsync read(ArgumentReader in) {
      return new RecoverAsync(in.bit());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).bits(requeue);
    }

    @Override
    public MethodType type() {
      return MethodType.BASIC_RECOVER_ASYNC;
    }
  }

  record Recover(boolean requeue) implements BasicMethod {
    static Recover read(ArgumentReader in) {
      return new Recover(in.bit());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).bits(requeue);
    }

    @Override
    public MethodType type() {
      return MethodType.BASIC_RECOVER;
    }
  }

  record RecoverOk() implements BasicMethod {
    @Override
    public MethodType type() {
      return MethodType.BASIC_RECOVER_OK;
    }
  }

  record Nack(long deliveryTag, boolean multiple, boolean requeue) implements BasicMethod {
    static Nack read(ArgumentReader in) {
      return new Nack(in.int64(), in.bit(), in.bit());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).int64(deliveryTag).bits(multiple, requeue);
    }

    @Override
    public MethodType type() {
      return MethodType.BASIC_NACK;
    }
  }
}
