package dev.warren.federation.endpoint;

import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;

/**
 * How a link presents itself when it connects to another broker.
 *
 * @param name what that broker lists the connection as
 * @param forwarded whether it acts for a user who is not trusted as this machine is
 * @param loopbackLogin whether its login is one that works only from a broker's own machine
 * @param standby whether it connects a standby and its primary, and not a link
 */
record ClientIdentity(String name, boolean forwarded, boolean loopbackLogin, boolean standby) {
  ClientIdentity(String name, boolean forwarded, boolean loopbackLogin) {
    this(name, forwarded, loopbackLogin, false);
  }

  static AmqpException loopbackRefusal(String user) {
    return new AmqpException(
        ReplyCode.ACCESS_REFUSED,
        "user '"
            + user
            + "' may log in only from this machine, so only an administrator's link may use it");
  }
}
