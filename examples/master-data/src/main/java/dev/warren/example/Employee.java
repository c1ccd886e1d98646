package dev.warren.example;

/** A record as it travels: the key is in the header "id", and an empty body deletes it. */
record Employee(String id, String json) {
  static Employee of(int id, String name, String department) {
    return new Employee(
        String.valueOf(id),
        "{\"id\": %d, \"name\": \"%s\", \"department\": \"%s\"}".formatted(id, name, department));
  }

  Employee deleted() {
    return new Employee(id, "");
  }

  @Override
  public String toString() {
    return json.isEmpty() ? "the deletion of " + id : json;
  }
}
