package dev.warren.queues.message;

import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.codec.PropertiesView;
import dev.warren.storage.Blocks;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A view of one message in its stored form, a checksummed block of {@code flags, priority, time,
 * body size, properties size, address size, address, properties, body, notes}. The block is built
 * once, where the message arrives, and is then only copied. Tags may follow the notes, by which an
 * erasure finds it. A message that came in AMQP 1.0 has its sections, after their size, before the
 * body.
 */
public final class Message {
  private static final long MAX_DELAY_MS = 0xFFFF_FFFFL;

  /** The largest body that is stored in one piece. */
  public static final int CHUNK_BYTES = 512 << 10;

  public static final int MAX_BODY_BYTES = 128 << 20;

  private static final int PERSISTENT = 1;
  private static final int EXPIRES = 2;
  private static final int HAS_SECTIONS = 4;

  // Two longs, of 8 + 8 + 48 bits and of 28 + 24 + 12 bits, and then the address.
  private static final int FLAGS = Blocks.HEADER_BYTES;
  private static final int PRIORITY = FLAGS + 1;
  private static final int SIZES = FLAGS + 8;
  private static final int ADDRESS = SIZES + 8;
  private static final long TIME_MASK = (1L << 48) - 1;

  /** What comes before a stamp that is the first note: the table's size, a name, a type, a size. */
  private static final int STAMP = 11;

  private static final Octets STAMP_NAME = Octets.of(Notes.STAMP);
  private static final int STAMP_NAME_AND_TYPE = 1 << 16 | Notes.STAMP.charAt(0) << 8 | 'x';

  private final ByteBuf bytes;
  private final int start;
  private final @Nullable ByteBuf largeBody;
  private final int blockSize;
  private final long sizes;

  /**
   * Views the block at this index.
   *
   * @param largeBody a body above {@link #CHUNK_BYTES}, which is kept outside the block
   */
  public Message(ByteBuf bytes, int start, @Nullable ByteBuf largeBody) {
    this.bytes = bytes;
    this.start = start;
    this.largeBody = largeBody;
    this.blockSize = Blocks.size(bytes, start);
    this.sizes = bytes.getLong(start + SIZES);
  }

  public ByteBuf bytes() {
    return bytes;
  }

  public int start() {
    return start;
  }

  public @Nullable ByteBuf largeBody() {
    return largeBody;
  }

  /** The size of the block that {@link #write} makes, before any notes. */
  public static int sizeOf(Address address, Content content) {
    int body = content.isLarge() ? 0 : content.bodyLength;
    int sections = content.sectionsLength == 0 ? 0 : Integer.BYTES + content.sectionsLength;
    return ADDRESS + address.encoded.length + content.propertiesLength + sections + body;
  }

  public static int sizeOf(Address address, Content content, FieldTable notes) {
    if (notes.isEmpty()) {
      return sizeOf(address, content);
    }
    Octets stamp = loneStamp(notes);
    if (stamp != null) {
      return sizeOf(address, content) + STAMP + stamp.length();
    }
    ByteBuf encoded = Unpooled.buffer();
    notes.write(encoded);
    return sizeOf(address, content) + encoded.readableBytes();
  }

  /**
   * Writes a message's block.
   *
   * @param notes what the broker knows of the message and consumers do not see
   */
  public static void write(
      ByteBuf out, Blocks blocks, Address address, Content content, long timeMs, FieldTable notes) {
    int start = Blocks.begin(out);
    PropertiesView properties = content.properties();
    long flags = properties.persistent() ? PERSISTENT : 0;
    flags |= properties.expiration() == null ? 0 : EXPIRES;
    flags |= content.sectionsLength == 0 ? 0 : HAS_SECTIONS;
    out.writeLong(flags << 56 | (long) properties.priority() << 48 | (timeMs & TIME_MASK));
    out.writeLong(
        (long) content.bodyLength << 36
            | (long) content.propertiesLength << 12
            | address.encoded.length);
    out.writeBytes(address.encoded);
    out.writeBytes(content.properties, content.propertiesOffset, content.propertiesLength);
    if (content.sectionsLength > 0) {
      out.writeInt(content.sectionsLength)
          .writeBytes(content.sections, content.sectionsOffset, content.sectionsLength);
    }
    if (!content.isLarge()) {
      out.writeBytes(content.body, content.bodyOffset, content.bodyLength);
    }
    Octets stamp = loneStamp(notes);
    if (stamp != null) {
      writeLoneStamp(out, stamp);
    } else if (!notes.isEmpty()) {
      notes.write(out);
    }
    blocks.end(out, start);
  }

  /** With a trail, these are the notes of nearly every message. */
  private static @Nullable Octets loneStamp(FieldTable notes) {
    return notes.size() == 1 && notes.get(STAMP_NAME) instanceof FieldValue.Binary stamp
        ? stamp.value()
        : null;
  }

  private static void writeLoneStamp(ByteBuf out, Octets stamp) {
    stamp.writeLong(
        out.writeInt(STAMP - Integer.BYTES + stamp.length()).writeMedium(STAMP_NAME_AND_TYPE));
  }

  public static int bodySize(ByteBuf bytes, int start) {
    return (int) (bytes.getLong(start + SIZES) >>> 36);
  }

  public int bodySize() {
    return (int) (sizes >>> 36);
  }

  public int blockSize() {
    return blockSize;
  }

  /** Returns its size on disk. */
  public int storedSize() {
    return blockSize() + (largeBody == null ? 0 : bodySize());
  }

  public boolean persistent() {
    return (bytes.getByte(start + FLAGS) & PERSISTENT) != 0;
  }

  /** Returns its own time to live, or {@link Long#MAX_VALUE}. */
  public long ttlMs() {
    return (bytes.getByte(start + FLAGS) & EXPIRES) == 0
        ? Long.MAX_VALUE
        : Long.parseLong(Objects.requireNonNull(properties().expiration()));
  }

  public int priority() {
    return bytes.getUnsignedByte(start + PRIORITY);
  }

  /** When it was published or last dead-lettered. */
  public long timeMs() {
    return bytes.getLong(start + FLAGS) & TIME_MASK;
  }

  /** When it was first published, however often it has been sent on since. */
  public long publishedMs() {
    Long first = hasOtherNotesThanAStamp() ? notes().number(Notes.PUBLISHED) : null;
    return first == null ? timeMs() : first;
  }

  /**
   * Views an intact block of unknown kind, without any large body, or returns null if it is no
   * message.
   */
  public static @Nullable Message ifOneIsAt(ByteBuf bytes, int start) {
    if (Blocks.size(bytes, start) < ADDRESS) {
      return null;
    }
    Message message = new Message(bytes, start, null);
    if (message.propertiesOffset() + message.propertiesSize() > start + message.blockSize
        || message.addressSize() < 2
        || !message.sectionsFit()) {
      return null;
    }
    int exchange = bytes.getUnsignedByte(message.addressOffset());
    if (exchange + 2 > message.addressSize()
        || exchange + 2 + bytes.getUnsignedByte(message.addressOffset() + 1 + exchange)
            != message.addressSize()) {
      return null;
    }
    try {
      message.properties();
      return message;
    } catch (AmqpException malformed) {
      return null;
    }
  }

  /** Where exchange and routing key lie, as two short strings. */
  public int addressOffset() {
    return start + ADDRESS;
  }

  public int addressSize() {
    return (int) sizes & 0xFFF;
  }

  public Address address() {
    int exchangeSize = bytes.getUnsignedByte(addressOffset());
    int key = addressOffset() + 1 + exchangeSize;
    return new Address(
        Octets.copyOf(bytes, addressOffset() + 1, exchangeSize).text(),
        Octets.copyOf(bytes, key + 1, bytes.getUnsignedByte(key)));
  }

  public int propertiesOffset() {
    return addressOffset() + addressSize();
  }

  public int propertiesSize() {
    return (int) (sizes >>> 12) & 0xFF_FFFF;
  }

  public PropertiesView properties() {
    return new PropertiesView().wrap(bytes, propertiesOffset(), propertiesSize());
  }

  private int sectionsOffset() {
    return propertiesOffset() + propertiesSize();
  }

  private boolean hasSections() {
    return (bytes.getByte(start + FLAGS) & HAS_SECTIONS) != 0;
  }

  /** Returns the size of its sections, with the four bytes that give it. */
  private int sectionsSize() {
    return hasSections() ? Integer.BYTES + bytes.getInt(sectionsOffset()) : 0;
  }

  private boolean sectionsFit() {
    int room = start + blockSize - sectionsOffset() - Integer.BYTES;
    return !hasSections() || (room >= 0 && bytes.getUnsignedInt(sectionsOffset()) <= room);
  }

  /** The buffer that holds the body, from {@link #bodyOffset} on. */
  public ByteBuf body() {
    return largeBody == null ? bytes : largeBody;
  }

  public int bodyOffset() {
    return largeBody == null ? sectionsOffset() + sectionsSize() : 0;
  }

  /** Returns null unless it was published in AMQP 1.0. */
  public @Nullable ByteBuf sections() {
    return hasSections()
        ? bytes.slice(sectionsOffset() + Integer.BYTES, bytes.getInt(sectionsOffset()))
        : null;
  }

  public Content content() {
    Content content =
        new Content()
            .properties(bytes, propertiesOffset(), propertiesSize())
            .body(body(), bodyOffset(), bodySize());
    return hasSections()
        ? content.sections(bytes, sectionsOffset() + Integer.BYTES, bytes.getInt(sectionsOffset()))
        : content;
  }

  public FieldTable notes() {
    int at = notesOffset();
    return hasNotes() ? FieldTable.read(bytes.slice(at, start + blockSize - at)) : FieldTable.EMPTY;
  }

  public boolean hasNotes() {
    return notesOffset() < start + blockSize;
  }

  /** Whether it has any note apart from a stamp. That takes no decoding. */
  public boolean hasOtherNotesThanAStamp() {
    int at = notesOffset();
    return hasNotes()
        && !(beginsWithStamp(at)
            && Integer.BYTES + bytes.getInt(at)
                == STAMP + bytes.getInt(at + STAMP - Integer.BYTES));
  }

  /** Returns the content of its note {@link Notes#STAMP}, if it has that. */
  public byte @Nullable [] stamp() {
    int at = notesOffset();
    if (!hasNotes()) {
      return null;
    } else if (beginsWithStamp(at)) {
      byte[] stamp = new byte[bytes.getInt(at + STAMP - Integer.BYTES)];
      bytes.getBytes(at + STAMP, stamp);
      return stamp;
    }
    return notes().get(Notes.STAMP) instanceof FieldValue.Binary stamp
        ? stamp.value().toByteArray()
        : null;
  }

  private boolean beginsWithStamp(int notes) {
    return bytes.getInt(notes) > 0
        && bytes.getUnsignedMedium(notes + Integer.BYTES) == STAMP_NAME_AND_TYPE;
  }

  /** Returns the key in this header, if there is one. An integer is the same key as its digits. */
  public static @Nullable Octets keyIn(PropertiesView properties, String header) {
    return asKey(properties.header(header));
  }

  /** As {@link #keyIn}, for the header's value. */
  public static @Nullable Octets asKey(@Nullable FieldValue value) {
    if (value instanceof FieldValue.LongString text) {
      return text.value();
    } else if (value instanceof FieldValue.Binary binary) {
      return binary.value();
    }
    Long number = value == null ? null : value.asLong();
    return number == null ? null : Octets.of(number.toString());
  }

  private int notesOffset() {
    return sectionsOffset() + sectionsSize() + (bodySize() <= CHUNK_BYTES ? bodySize() : 0);
  }

  /** A copy on the heap with one header set, which borrows any large body. */
  public Message withHeader(String name, FieldValue value) {
    return withHeaders(FieldTable.EMPTY.with(name, value));
  }

  /** As {@link #withHeader}, for several. */
  public Message withHeaders(FieldTable added) {
    return with(added, notes());
  }

  /** As {@link #withHeaders}, with these notes in place of its own. */
  public Message with(FieldTable added, FieldTable notes) {
    PropertiesView properties = properties();
    FieldTable headers = FieldTable.builder().putAll(properties.headers()).putAll(added).build();
    Content changed = content().properties(properties.decode().withHeaders(headers));
    Address address = address();
    ByteBuf block = Unpooled.buffer(sizeOf(address, changed));
    write(block, new Blocks(), address, changed, timeMs(), notes);
    return new Message(block, 0, largeBody);
  }

  /**
   * A copy in this buffer, with one header set and no note but its stamp. It borrows any large
   * body.
   */
  public Message copyWith(ByteBuf out, Blocks blocks, Octets header, long value) {
    int block = Blocks.begin(out);
    out.writeBytes(bytes, start + FLAGS, propertiesOffset() - start - FLAGS);
    if (hasOtherNotesThanAStamp()) {
      // The time of its first publish must outlast the note.
      out.setLong(
          block + FLAGS, (bytes.getLong(start + FLAGS) & ~TIME_MASK) | (publishedMs() & TIME_MASK));
    }
    int properties = out.writerIndex();
    properties().writeWith(out, header, value);
    long growth = (long) out.writerIndex() - properties - propertiesSize();
    out.setLong(block + SIZES, sizes + (growth << 12));
    out.writeBytes(bytes, sectionsOffset(), sectionsSize());
    if (largeBody == null) {
      out.writeBytes(bytes, bodyOffset(), bodySize());
    }
    byte[] stamp = stamp();
    if (stamp != null) {
      writeLoneStamp(out, Octets.copyOf(stamp));
    }
    blocks.end(out, block);
    return new Message(out, block, largeBody);
  }

  public void retain() {
    bytes.retain();
    if (largeBody != null) {
      largeBody.retain();
    }
  }

  public void release() {
    bytes.release();
    releaseLargeBody();
  }

  /** Releases the large body, if there is one, and not the block's buffer. */
  public void releaseLargeBody() {
    if (largeBody != null) {
      largeBody.release();
    }
  }

  /** How long a message asks a delayed exchange to keep it; zero for not at all. */
  public static long delayMs(PropertiesView properties) {
    FieldValue header = properties.header("x-delay");
    Long delay = header == null ? null : header.asLong();
    if (header instanceof FieldValue.Float64 fraction) {
      delay = (long) fraction.value();
    } else if (header instanceof FieldValue.Float32 fraction) {
      delay = (long) fraction.value();
    } else if (header instanceof FieldValue.LongString text && text.asText().matches("\\d{1,10}")) {
      delay = Long.valueOf(text.asText());
    }
    return delay == null || delay < 0 || delay > MAX_DELAY_MS ? 0 : delay;
  }

  /**
   * Adds its buffers to those that the caller releases later. The list takes over the large body.
   */
  public void pin(List<ByteBuf> pins) {
    pins.add(bytes().retain());
    if (largeBody() != null) {
      pins.add(largeBody());
    }
  }
}
