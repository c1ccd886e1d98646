package dev.warren.federation.pump;

import dev.warren.federation.endpoint.LinkMessage;

/** What a link does to each message on its way. */
@FunctionalInterface
public interface Transform {
  /** May change the message's address and properties. Returns false to skip it. */
  boolean apply(LinkMessage message);
}
