package dev.warren.example;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** An application that reports each record it gets, by whatever protocol. */
abstract class Subscriber {
  private final String name;
  private final Queue<Employee> received = new ConcurrentLinkedQueue<>();

  Subscriber(String name) {
    this.name = name;
  }

  /** Asks for a record, if this subscriber is not pushed to. */
  void poll() throws Exception {}

  final void receive(Employee employee) {
    System.out.println("     " + name + " got " + employee);
    received.add(employee);
  }

  /** These must come next, in order. So a stray or doubled record fails the next call. */
  final void expect(Employee... employees) throws Exception {
    for (Employee employee : employees) {
      Checks.await(
          name + " gets " + employee,
          () -> {
            poll();
            return !received.isEmpty();
          });
      Checks.check("Next record of " + name, employee, received.remove());
    }
  }

  final void expectNoMore() throws Exception {
    poll();
    Checks.check("Next record of " + name, null, received.peek());
  }
}
