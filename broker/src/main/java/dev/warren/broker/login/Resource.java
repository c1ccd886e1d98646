package dev.warren.broker.login;

/** The kinds of things that permissions name. */
public enum Resource {
  QUEUE,
  EXCHANGE
}
