package dev.warren.codec;

import io.netty.buffer.ByteBuf;

/**
 * The methods of the access class, a leftover of AMQP 0-8 that old clients still send. They grant
 * nothing.
 */
public sealed interface AccessMethod extends Method {

  record Request(
      String realm, boolean exclusive, boolean passive, boolean active, boolean write, boolean read)
      implements AccessMethod {
    static Request read(ArgumentReader in) {
      return new Request(in.shortText(), in.bit(), in.bit(), in.bit(), in.bit(), in.bit());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).shortText(realm).bits(exclusive, passive, active, write, read);
    }

    @Override
    public MethodType type() {
      return MethodType.ACCESS_REQUEST;
    }
  }

  record RequestOk(int ticket) implements AccessMethod {
    static RequestOk read(ArgumentReader in) {
      return new RequestOk(in.uint16());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).uint16(ticket);
    }

    @Override
    public MethodType type() {
      return MethodType.ACCESS_REQUEST_OK;
    }
  }
}
