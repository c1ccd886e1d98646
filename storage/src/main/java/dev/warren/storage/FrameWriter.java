package dev.warren.storage;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/**
 * Encrypts the content of one new file as {@link Frames}. It has a key of its own and numbers its
 * frames, and no other writer ever continues its file. So no nonce can be used twice.
 */
final class FrameWriter {
  private static final int MAX_WRITE_BYTES = 512 << 10;

  interface Output {
    void write(ByteBuffer bytes, int position) throws IOException;
  }

  /** Finds what has been written. */
  final Frames frames;

  private final FileCipher cipher;

  private final byte[] plain = new byte[Frames.PAGE_BYTES];
  private ByteBuffer out = ByteBuffer.allocate(0);
  private int number;
  private int appendedOffset;
  private int appendedPosition;

  /** Draws a new key. */
  FrameWriter(Encryption encryption, String purpose) {
    this.cipher = encryption.newCipher(purpose);
    this.frames = new Frames(encryption, cipher);
  }

  /** Adds to a file that holds nothing but frames. */
  void append(ByteBuf content, FileChannel file) throws IOException {
    int length = content.readableBytes();
    appendedPosition =
        write(
            content,
            appendedOffset,
            appendedPosition,
            false,
            (bytes, position) -> PrivateFiles.write(file, bytes, position));
    appendedOffset += length;
  }

  /**
   * Writes the content that belongs at this offset, and returns the position behind it.
   *
   * @param isReadSoon whether to keep the plaintext among the {@link DecryptedPages}
   */
  int write(ByteBuf content, int offset, int position, boolean isReadSoon, Output output)
      throws IOException {
    int needed = Math.min(MAX_WRITE_BYTES, Frames.storedSize(offset, content.readableBytes()));
    if (out.capacity() < needed) {
      out = ByteBuffer.allocate(Math.min(MAX_WRITE_BYTES, 2 * needed));
    }
    out.clear();
    int end = position;
    for (int at = offset, length; content.isReadable(); at += length) {
      length = Math.min(content.readableBytes(), Frames.PAGE_BYTES - at % Frames.PAGE_BYTES);
      if (out.remaining() < Frames.OVERHEAD_BYTES + length) {
        end = flush(end, output);
      }
      frames.add(end + out.position(), at, length);
      content.readBytes(plain, 0, length);
      Frames.writeHeader(out, cipher.salt, number++, at, length);
      cipher.encrypt(plain, length, out.array(), out.position());
      out.position(out.position() + length + FileCipher.TAG_BYTES);
      if (isReadSoon) {
        frames.pages.put(frames.id, at, plain, length);
      }
    }
    return out.position() == 0 ? end : flush(end, output);
  }

  private int flush(int position, Output output) throws IOException {
    int end = position + out.position();
    output.write(out.flip(), position);
    out.clear();
    return end;
  }
}
