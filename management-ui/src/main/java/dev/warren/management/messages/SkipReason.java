package dev.warren.management.messages;

import dev.warren.broker.backlog.Destination;

/** Why a move, copy, redrive or delete left a message where it was. */
enum SkipReason {
  HELD("a consumer holds them"),
  GONE("they had already left the queue"),
  FULL("their target queue had no room"),
  TOO_LARGE("they are larger than their target queue allows"),
  NO_ORIGIN("the queue that they died in is unknown or gone"),
  NO_ROUTE("their exchange is gone or routes them to no queue"),
  CONTRACT("they still break a contract"),
  FORBIDDEN("the user may not publish them to their exchange");

  final String text;

  SkipReason(String text) {
    this.text = text;
  }

  static SkipReason of(Destination.Nowhere why) {
    return switch (why) {
      case NO_ORIGIN -> NO_ORIGIN;
      case NO_ROUTE -> NO_ROUTE;
      case BREAKS_CONTRACT -> CONTRACT;
      case FORBIDDEN -> FORBIDDEN;
    };
  }
}
