package dev.warren.amqp10.codec;

/**
 * The codes of the described types that are read in place, and the symbols that may stand for them.
 */
public final class Descriptors {
  public static final int UNKNOWN = -1;

  public static final int TRANSFER = 0x14;
  public static final int DISPOSITION = 0x15;

  public static final int RECEIVED = 0x23;
  public static final int ACCEPTED = 0x24;
  public static final int REJECTED = 0x25;
  public static final int RELEASED = 0x26;
  public static final int MODIFIED = 0x27;

  public static final int HEADER = 0x70;
  public static final int DELIVERY_ANNOTATIONS = 0x71;
  public static final int MESSAGE_ANNOTATIONS = 0x72;
  public static final int PROPERTIES = 0x73;
  public static final int APPLICATION_PROPERTIES = 0x74;
  public static final int DATA = 0x75;
  public static final int SEQUENCE = 0x76;
  public static final int VALUE = 0x77;
  public static final int FOOTER = 0x78;

  public static final int SQL_FILTER = 0x120;
  public static final int PROPERTIES_FILTER = 0x173;
  public static final int APPLICATION_PROPERTIES_FILTER = 0x174;

  private Descriptors() {}

  /** Whether a performative is frequent enough to be read in place. */
  public static boolean comesWithEachMessage(long code) {
    return code == TRANSFER || code == DISPOSITION;
  }

  static int named(String symbol) {
    return switch (symbol) {
      case "amqp:transfer:list" -> TRANSFER;
      case "amqp:disposition:list" -> DISPOSITION;
      case "amqp:received:list" -> RECEIVED;
      case "amqp:accepted:list" -> ACCEPTED;
      case "amqp:rejected:list" -> REJECTED;
      case "amqp:released:list" -> RELEASED;
      case "amqp:modified:list" -> MODIFIED;
      case "amqp:header:list" -> HEADER;
      case "amqp:delivery-annotations:map" -> DELIVERY_ANNOTATIONS;
      case "amqp:message-annotations:map" -> MESSAGE_ANNOTATIONS;
      case "amqp:properties:list" -> PROPERTIES;
      case "amqp:application-properties:map" -> APPLICATION_PROPERTIES;
      case "amqp:data:binary" -> DATA;
      case "amqp:amqp-sequence:list" -> SEQUENCE;
      case "amqp:amqp-value:*" -> VALUE;
      case "amqp:footer:map" -> FOOTER;
      case "amqp:sql-filter" -> SQL_FILTER;
      case "amqp:properties-filter" -> PROPERTIES_FILTER;
      case "amqp:application-properties-filter" -> APPLICATION_PROPERTIES_FILTER;

      default -> UNKNOWN;
    };
  }
}
