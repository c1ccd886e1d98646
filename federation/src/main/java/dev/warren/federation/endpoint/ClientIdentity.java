package dev.warren.federation.endpoint;

import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import dev.warren.federation.definition.BrokerUri;
import java.net.InetSocketAddress;
import java.net.SocketAddress;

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

  /**
   * Refuses to lend this machine's trust to a user who lacks it. It goes by where the socket leads,
   * since any host name may resolve to this machine.
   */
  void checkLogin(BrokerUri uri, SocketAddress peer) {
    if (forwarded
        && loopbackLogin
        && peer instanceof InetSocketAddress remote
        && (remote.getAddress().isLoopbackAddress() || remote.getAddress().isAnyLocalAddress())) {
      throw loopbackRefusal(uri.loginUser());
    }
  }

  static AmqpException loopbackRefusal(String user) {
    return new AmqpException(
        ReplyCode.ACCESS_REFUSED,
        "user '"
            + user
            + "' may log in only from this machine, so only an administrator's link may use it");
  }
}
