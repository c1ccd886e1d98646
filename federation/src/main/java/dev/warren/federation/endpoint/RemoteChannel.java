package dev.warren.federation.endpoint;

import dev.warren.amqp10.message.LinkedSections;
import dev.warren.codec.BasicMethod;
import dev.warren.codec.ChannelMethod;
import dev.warren.codec.Frames;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.Method;
import dev.warren.codec.MethodType;
import dev.warren.codec.ReplyCode;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A link's channel to another broker. It matches answers to calls, and assembles deliveries. */
final class RemoteChannel implements LinkChannel {
  private static final int DELIVER = MethodType.BASIC_DELIVER.id();

  /** The delivery tag of a message that is returned. */
  private static final long RETURNED = -1;

  private record Call(Method request, CompletableFuture<Method> answer) {}

  Listener listener = new Listener() {};

  private final RemoteEndpoint endpoint;
  private final FrameWriter out;
  private final int number;
  private final boolean takesSections;
  private final ByteBufAllocator allocator;
  private final Deque<Call> calls = new ArrayDeque<>();
  private final CompletableFuture<Void> closed = new CompletableFuture<>();

  /** How many of the calls, from the first on, have been sent. */
  private int sentCalls;

  private boolean closing;

  // The last basic.publish frame, cached because the next is mostly the same.
  private final ByteBuf publishFrame = Unpooled.buffer(0);
  private @Nullable Address publishedTo;
  private boolean publishedMandatory;

  // The message that is arriving.
  private final LastAddress addresses = new LastAddress();
  private @Nullable Address address;
  private long deliveryTag;
  private boolean redelivered;
  private @Nullable ByteBuf arrivingSections;
  private @Nullable LinkMessage arriving;

  RemoteChannel(RemoteEndpoint endpoint, int number, ByteBufAllocator allocator) {
    this.endpoint = endpoint;
    this.out = endpoint.out;
    this.number = number;
    this.allocator = allocator;
    this.takesSections = endpoint.peerCan(LinkMethod.SECTIONS_CAPABILITY);
  }

  @Override
  public void listen(Listener listener) {
    this.listener = listener;
  }

  @Override
  public CompletableFuture<Method> call(Method request) {
    if (closing) {
      return CompletableFuture.failedFuture(new IOException("the channel is closed"));
    }
    Call call = new Call(request, new CompletableFuture<>());
    calls.add(call);
    sendCalls();
    return call.answer;
  }

  /**
   * Sends one call at a time, but gets that follow each other together: answers keep their order.
   */
  private void sendCalls() {
    int position = 0;
    for (Call call : calls) {
      boolean isGet = call.request instanceof BasicMethod.Get;
      if (position == sentCalls && (position == 0 || isGet)) {
        send(call.request);
        sentCalls++;
      }
      if (!isGet) {
        return;
      }
      position++;
    }
  }

  private void send(Method method) {
    if (!closing) {
      out.method(number, method);
    }
  }

  @Override
  public void ack(long tag, boolean multiple) {
    send(new BasicMethod.Ack(tag, multiple));
  }

  @Override
  public void publish(LinkMessage message, boolean mandatory) {
    if (closing) {
      return;
    }
    ByteBuf sections = message.sections();
    if (sections != null && takesSections) {
      LinkMethod.Sections.split(sections, out.frameMax, this::send);
    }
    Address to = message.address();
    if (to != publishedTo || mandatory != publishedMandatory) {
      publishedTo = to;
      publishedMandatory = mandatory;
      Frames.writeMethod(
          publishFrame.clear(),
          number,
          new BasicMethod.Publish(to.exchange(), to.routingKey(), mandatory, false));
    }
    int size = publishFrame.writerIndex();
    out.bufferFor(size).writeBytes(publishFrame, 0, size);
    out.content(number, message);
  }

  @Override
  public CompletableFuture<Void> number(LinkMethod.Numbering numbering) {
    send(numbering);
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public void skipNumber() {
    send(new LinkMethod.Skip());
  }

  @Override
  public boolean isWritable() {
    return !closing && endpoint.blockedReason() == null && out.isWritable();
  }

  @Override
  public CompletableFuture<Void> closed() {
    return closed;
  }

  @Override
  public void close() {
    send(new ChannelMethod.Close(ReplyCode.REPLY_SUCCESS.code(), "Goodbye", 0, 0));
    markClosing(new IOException("the channel is closed"));
  }

  void end(Throwable reason) {
    endpoint.channels.remove(number);
    markClosing(reason);
    closed.completeExceptionally(reason);
  }

  private void markClosing(Throwable reason) {
    closing = true;
    listener = new Listener() {};
    if (arriving != null) {
      arriving.release();
      arriving = null;
    }
    List<Call> unanswered = List.copyOf(calls);
    calls.clear();
    unanswered.forEach(call -> call.answer.completeExceptionally(reason));
  }

  void receive(int type, ByteBuf in, int payload, int size) throws IOException {
    if (type == Frames.METHOD && in.getInt(payload) == DELIVER) {
      int tagAt = payload + Integer.BYTES + 1 + in.getUnsignedByte(payload + Integer.BYTES);
      int addressAt = tagAt + Long.BYTES + 1;
      deliveryTag = in.getLong(tagAt);
      redelivered = in.getBoolean(tagAt + Long.BYTES);
      address = addresses.read(in, addressAt, payload + size - addressAt);
    } else if (type == Frames.METHOD) {
      receive(Method.read(in.slice(payload, size)));
    } else if (!closing) {
      receiveContent(type, in, payload, size);
    }
  }

  private void receiveContent(int type, ByteBuf in, int payload, int size) throws IOException {
    LinkMessage message = arriving;
    if (type == Frames.HEADER && address != null && message == null) {
      message = begin(address, in, payload, size);
      arriving = message;
      address = null;
    } else if (type == Frames.BODY && message != null && size <= message.body.maxWritableBytes()) {
      message.body.writeBytes(in, payload, size);
    } else {
      throw new IOException("the frames of a message are out of order");
    }
    if (message.body.maxWritableBytes() == 0) {
      arriving = null;
      try {
        if (arrivingSections != null) {
          addSections(message, arrivingSections);
          arrivingSections = null;
        }
        if (deliveryTag == RETURNED) {
          listener.returned(message);
        } else {
          listener.delivered(message);
        }
      } finally {
        message.release();
      }
    }
  }

  private static void addSections(LinkMessage message, ByteBuf stored) {
    Content content = message.fill(new Content());
    LinkedSections.attach(content, stored);
    message.arrivedWith(content.sections());
  }

  private LinkMessage begin(Address from, ByteBuf in, int header, int size) throws IOException {
    long bodySize = in.getLong(header + Integer.BYTES);
    if (bodySize < 0 || bodySize > Message.MAX_BODY_BYTES) {
      throw new IOException("a message of " + bodySize + " bytes is above the limit of 128 MiB");
    }
    int propertiesSize = size - Frames.CONTENT_HEADER_PREFIX_SIZE;
    int total = propertiesSize + (int) bodySize;
    ByteBuf bytes = allocator.directBuffer(total, total);
    bytes.writeBytes(in, header + Frames.CONTENT_HEADER_PREFIX_SIZE, propertiesSize);
    LinkMessage message =
        new LinkMessage(from, bytes, 0, propertiesSize, bytes, propertiesSize, (int) bodySize);
    message.deliveryTag = deliveryTag;
    message.redelivered = redelivered;
    return message;
  }

  private void receive(Method method) throws IOException {
    if (method instanceof BasicMethod.Ack ack) {
      listener.answered(ack.deliveryTag(), ack.multiple(), true);
    } else if (method instanceof BasicMethod.Nack nack) {
      listener.answered(nack.deliveryTag(), nack.multiple(), false);
    } else if (method instanceof BasicMethod.Return back) {
      deliveryTag = RETURNED;
      address = new Address(back.exchange(), back.routingKey());
    } else if (method instanceof BasicMethod.GetOk got && !closing) {
      deliveryTag = got.deliveryTag();
      redelivered = got.redelivered();
      address = new Address(got.exchange(), got.routingKey());
      answer(got);
    } else if (method instanceof LinkMethod.Numbering numbering) {
      listener.numbered(numbering.sender(), numbering.first());
    } else if (method instanceof LinkMethod.Sections part) {
      arrivingSections = closing ? null : part.appendTo(arrivingSections);
    } else if (method instanceof BasicMethod.Cancel) {
      listener.cancelled();
    } else if (method instanceof ChannelMethod.Close close) {
      out.method(number, new ChannelMethod.CloseOk());
      // If both sides close at once, the number stays taken until our close is answered too.
      if (!closing) {
        end(Failures.refusal(close.replyCode(), close.replyText()));
      }
    } else if (method instanceof ChannelMethod.CloseOk && closing) {
      endpoint.channels.remove(number);
      closed.complete(null);
    } else if (!closing) {
      answer(method);
    }
  }

  private void answer(Method method) throws IOException {
    Call call = calls.poll();
    if (call == null) {
      throw new IOException("the broker sent " + method.type() + " unasked");
    }
    sentCalls--;
    sendCalls();
    call.answer.complete(method);
  }
}
