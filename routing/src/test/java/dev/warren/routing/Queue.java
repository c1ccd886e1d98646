package dev.warren.routing;

record Queue(String name) implements Destination {
  static Queue number(int number) {
    return new Queue("q" + number);
  }
}
