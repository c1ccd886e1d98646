package dev.warren.codec;

import io.netty.buffer.ByteBuf;

/** The methods that open, tune and close a connection. They travel on channel 0. */
public sealed interface ConnectionMethod extends Method {

  record Start(
      int versionMajor,
      int versionMinor,
      FieldTable serverProperties,
      String mechanisms,
      String locales)
      implements ConnectionMethod {
    static Start read(ArgumentReader in) {
      return new Start(
          in.uint8(), in.uint8(), in.table(), in.longOctets().text(), in.longOctets().text());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out)
          .uint8(versionMajor)
          .uint8(versionMinor)
          .table(serverProperties)
          .longOctets(Octets.of(mechanisms))
          .longOctets(Octets.of(locales));
    }

    @Override
    public MethodType type() {
      return MethodType.CONNECTION_START;
    }
  }

  record StartOk(FieldTable clientProperties, String mechanism, Octets response, String locale)
      implements ConnectionMethod {
    static StartOk read(ArgumentReader in) {
      return new StartOk(in.table(), in.shortText(), in.longOctets(), in.shortText());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out)
          .table(clientProperties)
          .shortText(mechanism)
          .longOctets(response)
          .shortText(locale);
    }

    @Override
    public MethodType type() {
      return MethodType.CONNECTION_START_OK;
    }

    /** Leaves out the secret. */
    @Override
    public String toString() {
      return "StartOk[clientProperties=" + clientProperties + ", mechanism=" + mechanism + "]";
    }
  }

  record Secure(Octets challenge) implements ConnectionMethod {
    static Secure read(ArgumentReader in) {
      return new Secure(in.longOctets());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).longOctets(challenge);
    }

    @Override
    public MethodType type() {
      return MethodType.CONNECTION_SECURE;
    }
  }

  record SecureOk(Octets response) implements ConnectionMethod {
    static SecureOk read(ArgumentReader in) {
      return new SecureOk(in.longOctets());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).longOctets(response);
    }

    @Override
    public MethodType type() {
      return MethodType.CONNECTION_SECURE_OK;
    }

    /** Leaves out the secret. */
    @Override
    public String toString() {
      return "SecureOk[]";
    }
  }

  record Tune(int channelMax, long frameMax, int heartbeatSeconds) implements ConnectionMethod {
    static Tune read(ArgumentReader in) {
      return new Tune(in.uint16(), in.uint32(), in.uint16());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).uint16(channelMax).uint32(frameMax).uint16(heartbeatSeconds);
    }

    @Override
    public MethodType type() {
      return MethodType.CONNECTION_TUNE;
    }
  }

  record TuneOk(int channelMax, long frameMax, int heartbeatSeconds) implements ConnectionMethod {
    static TuneOk read(ArgumentReader in) {
      return new TuneOk(in.uint16(), in.uint32(), in.uint16());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).uint16(channelMax).uint32(frameMax).uint16(heartbeatSeconds);
    }

    @Override
    public MethodType type() {
      return MethodType.CONNECTION_TUNE_OK;
    }
  }

  record Open(String virtualHost) implements ConnectionMethod {
    static Open read(ArgumentReader in) {
      Open open = new Open(in.shortText());
      in.shortOctets(); // reserved
      in.bit(); // reserved
      return open;
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).shortText(virtualHost).shortText("").bits(false);
    }

    @Override
    public MethodType type() {
      return MethodType.CONNECTION_OPEN;
    }
  }

  record OpenOk() implements ConnectionMethod {
    static OpenOk read(ArgumentReader in) {
      in.shortOctets(); // reserved
      return new OpenOk();
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).shortText("");
    }

    @Override
    public MethodType type() {
      return MethodType.CONNECTION_OPEN_OK;
    }
  }

  record Close(int replyCode, String replyText, int classId, int methodId)
      implements ConnectionMethod {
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
      return MethodType.CONNECTION_CLOSE;
    }
  }

  record CloseOk() implements ConnectionMethod {
    @Override
    public MethodType type() {
      return MethodType.CONNECTION_CLOSE_OK;
    }
  }

  record Blocked(String reason) implements ConnectionMethod {
    static Blocked read(ArgumentReader in) {
      return new Blocked(in.shortText());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).shortText(reason);
    }

    @Override
    public MethodType type() {
      return MethodType.CONNECTION_BLOCKED;
    }
  }

  record Unblocked() implements ConnectionMethod {
    @Override
    public MethodType type() {
      return MethodType.CONNECTION_UNBLOCKED;
    }
  }

  record UpdateSecret(Octets newSecret, String reason) implements ConnectionMethod {
    static UpdateSecret read(ArgumentReader in) {
      return new UpdateSecret(in.longOctets(), in.shortText());
    }

    @Override
    public void writeArguments(ByteBuf out) {
      new ArgumentWriter(out).longOctets(newSecret).shortText(reason);
    }

    @Override
    public MethodType type() {
      return MethodType.CONNECTION_UPDATE_SECRET;
    }

    /** Leaves out the secret. */
    @Override
    public String toString() {
      return "UpdateSecret[reason=" + reason + "]";
    }
  }

  record UpdateSecretOk() implements ConnectionMethod {
    @Override
    public MethodType type() {
      return MethodType.CONNECTION_UPDATE_SECRET_OK;
    }
  }
}
