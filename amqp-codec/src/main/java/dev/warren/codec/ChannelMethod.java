package dev.warren.codec;

import io.netty.buffer.ByteBuf;

/** The methods that open, pause and close a channel. */
public sealed interface ChannelMethod extends Method {

  record Open() implements ChannelMethod {
    static Open read(ArgumentReader in) {
      in.shortOctets(); // reserved
      return new Open();
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).shortText("");
    }

    @Override
    public MethodType type() {
      return MethodType.CHANNEL_OPEN;
    }
  }

  record OpenOk() implements ChannelMethod {
    static OpenOk read(ArgumentReader in) {
      in.longOctets(); // reserved
      return new OpenOk();
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).longOctets(Octets.EMPTY);
    }

    @Override
    public MethodType type() {
      return MethodType.CHANNEL_OPEN_OK;
    }
  }

  record Flow(boolean active) implements ChannelMethod {
    static Flow read(ArgumentReader in) {
      return new Flow(in.bit());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).bits(active);
    }

    @Override
    public MethodType type() {
      return MethodType.CHANNEL_FLOW;
    }
  }

  record FlowOk(boolean active) implements ChannelMethod {
    static FlowOk read(ArgumentReader in) {
      return new FlowOk(in.bit());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).bits(active);
    }

    @Override
    public MethodType type() {
      return MethodType.CHANNEL_FLOW_OK;
    }
  }

  record Close(int replyCode, String replyText, int classId, int methodId)
      implements ChannelMethod {
    static Close read(ArgumentReader in) {
      return new Close(in.uint16(), in.shortOctets().text(), in.uint16(), in.uint16());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out)
          .uint16(replyCode)
          .shortText(replyText)
          .uint16(classId)
          .uint16(methodId);
    }

    @Override
    public MethodType type() {
      return MethodType.CHANNEL_CLOSE;
    }
  }

  record CloseOk() implements ChannelMethod {
    @Override
    public MethodType type() {
      return MethodType.CHANNEL_CLOSE_OK;
    }
  }
}
