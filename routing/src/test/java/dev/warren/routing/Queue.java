package dev.warren.routing;

record Queue(String name) implements Destination {
  @Override
  public String hashName() {
    return name;
  }

  static Queue number(int number) {
    return new Queue("q" + number);
  }
}
