package dev.warren.management.rest;

/** How a REST client ends a delivery. */
enum Settlement {
  ACK,
  REQUEUE,
  /** Dead-lettered, or else dropped. */
  REJECT
}
