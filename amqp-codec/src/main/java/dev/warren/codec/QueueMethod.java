package dev.warren.codec;

import io.netty.buffer.ByteBuf;

/** The methods that declare, bind, purge and delete queues. */
public sealed interface QueueMethod extends Method {
  /** Whether the sender wants no answer. */
  default boolean noWait() {
    return false;
  }

  record Declare(
      String queue,
      boolean passive,
      boolean durable,
      boolean exclusive,
      boolean autoDelete,
      boolean noWait,
      FieldTable arguments)
      implements QueueMethod {
    static Declare read(ArgumentReader in) {
      in.uint16(); // reserved
      return new Declare(
          in.shortText(), in.bit(), in.bit(), in.bit(), in.bit(), in.bit(), in.table());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out)
          .uint16(0)
          .shortText(queue)
          .bits(passive, durable, exclusive, autoDelete, noWait)
          .table(arguments);
    }

    @Override
    public MethodType type() {
      return MethodType.QUEUE_DECLARE;
    }
  }

  record DeclareOk(String queue, long messageCount, long consumerCount) implements QueueMethod {
    static DeclareOk read(ArgumentReader in) {
      return new DeclareOk(in.shortText(), in.uint32(), in.uint32());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).shortText(queue).uint32(messageCount).uint32(consumerCount);
    }

    @Override
    public MethodType type() {
      return MethodType.QUEUE_DECLARE_OK;
    }
  }

  record Bind(
      String queue, String exchange, String routingKey, boolean noWait, FieldTable arguments)
      implements QueueMethod {
    static Bind read(ArgumentReader in) {
      in.uint16(); // reserved
      return new Bind(in.shortText(), in.shortText(), in.shortText(), in.bit(), in.table());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out)
          .uint16(0)
          .shortText(queue)
          .shortText(exchange)
          .shortText(routingKey)
          .bits(noWait)
          .table(arguments);
    }

    @Override
    public MethodType type() {
      return MethodType.QUEUE_BIND;
    }
  }

  record BindOk() implements QueueMethod {
    @Override
    public MethodType type() {
      return MethodType.QUEUE_BIND_OK;
    }
  }

  record Purge(String queue, boolean noWait) implements QueueMethod {
    static Purge read(ArgumentReader in) {
      in.uint16(); // reserved
      return new Purge(in.shortText(), in.bit());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).uint16(0).shortText(queue).bits(noWait);
    }

    @Override
    public MethodType type() {
      return MethodType.QUEUE_PURGE;
    }
  }

  record PurgeOk(long messageCount) implements QueueMethod {
    static PurgeOk read(ArgumentReader in) {
      return new PurgeOk(in.uint32());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).uint32(messageCount);
    }

    @Override
    public MethodType type() {
      return MethodType.QUEUE_PURGE_OK;
    }
  }

  record Delete(String queue, boolean ifUnused, boolean ifEmpty, boolean noWait)
      implements QueueMethod {
    static Delete read(ArgumentReader in) {
      in.uint16(); // reserved
      return new Delete(in.shortText(), in.bit(), in.bit(), in.bit());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).uint16(0).shortText(queue).bits(ifUnused, ifEmpty, noWait);
    }

    @Override
    public MethodType type() {
      return MethodType.QUEUE_DELETE;
    }
  }

  record DeleteOk(long messageCount) implements QueueMethod {
    static DeleteOk read(ArgumentReader in) {
      return new DeleteOk(in.uint32());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).uint32(messageCount);
    }

    @Override
    public MethodType type() {
      return MethodType.QUEUE_DELETE_OK;
    }
  }

  record Unbind(String queue, String exchange, String routingKey, FieldTable arguments)
      implements QueueMethod {
    static Unbind read(ArgumentReader in) {
      in.uint16(); // reserved
      return new Unbind(in.shortText(), in.shortText(), in.shortText(), in.table());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out)
          .uint16(0)
          .shortText(queue)
          .shortText(exchange)
          .shortText(routingKey)
          .table(arguments);
    }

    @Override
    public MethodType type() {
      return MethodType.QUEUE_UNBIND;
    }
  }

  record UnbindOk() implements QueueMethod {
    @Override
    public MethodType type() {
      return MethodType.QUEUE_UNBIND_OK;
    }
  }
}
