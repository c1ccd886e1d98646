package dev.warren.codec;

import io.netty.buffer.ByteBuf;

/** The methods that turn on publisher confirms. */
public sealed interface ConfirmMethod extends Method {

  record Select(boolean noWait) implements ConfirmMethod {
    static Select read(ArgumentReader in) {
      return new Select(in.bit());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).bits(noWait);
    }

    @Override
    public MethodType type() {
      return MethodType.CONFIRM_SELECT;
    }
  }

  record SelectOk() implements ConfirmMethod {
    @Override
    public MethodType type() {
      return MethodType.CONFIRM_SELECT_OK;
    }
  }
}
