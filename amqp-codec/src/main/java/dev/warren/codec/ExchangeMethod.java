package dev.warren.codec;

import io.netty.buffer.ByteBuf;

/** The methods that declare, delete and bind exchanges. */
public sealed interface ExchangeMethod extends Method {
  /** Whether the sender wants no answer. */
  default boolean noWait() {
    return false;
  }

  record Declare(
      String exchange,
      String exchangeType,
      boolean passive,
      boolean durable,
      boolean autoDelete,
      boolean internal,
      boolean noWait,
      FieldTable arguments)
      implements ExchangeMethod {
    static Declare read(ArgumentReader in) {
      in.uint16(); // reserved
      return new Declare(
          in.shortText(),
          in.shortText(),
          in.bit(),
          in.bit(),
          in.bit(),
          in.bit(),
          in.bit(),
          in.table());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out)
          .uint16(0)
          .shortText(exchange)
          .shortText(exchangeType)
          .bits(passive, durable, autoDelete, internal, noWait)
          .table(arguments);
    }

    @Override
    public MethodType type() {
      return MethodType.EXCHANGE_DECLARE;
    }
  }

  record DeclareOk() implements ExchangeMethod {
    @Override
    public MethodType type() {
      return MethodType.EXCHANGE_DECLARE_OK;
    }
  }

  record Delete(String exchange, boolean ifUnused, boolean noWait) implements ExchangeMethod {
    static Delete read(ArgumentReader in) {
      in.uint16(); // reserved
      return new Delete(in.shortText(), in.bit(), in.bit());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).uint16(0).shortText(exchange).bits(ifUnused, noWait);
    }

    @Override
    public MethodType type() {
      return MethodType.EXCHANGE_DELETE;
    }
  }

  record DeleteOk() implements ExchangeMethod {
    @Override
    public MethodType type() {
      return MethodType.EXCHANGE_DELETE_OK;
    }
  }

  record Bind(
      String destination, String source, String routingKey, boolean noWait, FieldTable arguments)
      implements ExchangeMethod {
    static Bind read(ArgumentReader in) {
      in.uint16(); // reserved
      return new Bind(in.shortText(), in.shortText(), in.shortText(), in.bit(), in.table());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out)
          .uint16(0)
          .shortText(destination)
          .shortText(source)
          .shortText(routingKey)
          .bits(noWait)
          .table(arguments);
    }

    @Override
    public MethodType type() {
      return MethodType.EXCHANGE_BIND;
    }
  }

  record BindOk() implements ExchangeMethod {
    @Override
    public MethodType type() {
      return MethodType.EXCHANGE_BIND_OK;
    }
  }

  record Unbind(
      String destination, String source, String routingKey, boolean noWait, FieldTable arguments)
      implements ExchangeMethod {
    static Unbind read(ArgumentReader in) {
      in.uint16(); // reserved
      return new Unbind(in.shortText(), in.shortText(), in.shortText(), in.bit(), in.table());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out)
          .uint16(0)
          .shortText(destination)
          .shortText(source)
          .shortText(routingKey)
          .bits(noWait)
          .table(arguments);
    }

    @Override
    public MethodType type() {
      return MethodType.EXCHANGE_UNBIND;
    }
  }

  record UnbindOk() implements ExchangeMethod {
    @Override
    public MethodType type() {
      return MethodType.EXCHANGE_UNBIND_OK;
    }
  }
}
