package dev.warren.codec;

/** The position of each message property on the wire. The first owns the flags word's top bit. */
final class Property {
  static final int CONTENT_TYPE = 0;
  static final int CONTENT_ENCODING = 1;
  static final int HEADERS = 2;
  static final int DELIVERY_MODE = 3;
  static final int PRIORITY = 4;
  static final int CORRELATION_ID = 5;
  static final int REPLY_TO = 6;
  static final int EXPIRATION = 7;
  static final int MESSAGE_ID = 8;
  static final int TIMESTAMP = 9;
  static final int TYPE = 10;
  static final int USER_ID = 11;
  static final int APP_ID = 12;
  static final int CLUSTER_ID = 13;
  static final int COUNT = 14;

  /** The two lowest flags name no property, and RabbitMQ ignores them. */
  static final int ALL_FLAGS = 0xFFFC;

  private Property() {}

  static int flag(int property) {
    return 0x8000 >>> property;
  }

  /** Returns the first property among {@code flags}, which must not be zero. */
  static int first(int flags) {
    return Integer.numberOfLeadingZeros(flags) - Short.SIZE;
  }
}
