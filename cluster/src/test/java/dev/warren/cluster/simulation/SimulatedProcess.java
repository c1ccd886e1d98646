package dev.warren.cluster.simulation;

import static dev.warren.cluster.simulation.Scheduler.MS;
import static dev.warren.cluster.simulation.Scheduler.US;

import dev.warren.cluster.net.Connection;
import dev.warren.cluster.net.Loop;
import dev.warren.cluster.net.Platform;
import dev.warren.cluster.raft.Votes;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The threads and clock of one run of a node. Its threads take turns in a random order. */
final class SimulatedProcess implements Platform {
  final String name;
  private final Scheduler scheduler;
  private final SimulatedNetwork network;
  private final Votes votes;
  private final Consumer<Runnable> runner;
  private final List<SimulatedThread> threads = new ArrayList<>();
  private final long originNs;
  private final long driftPerMille;
  private long frozenUntilNs;
  private boolean dead;

  /** Each task of each of its threads is passed to {@code runner}. */
  SimulatedProcess(
      String name,
      Scheduler scheduler,
      SimulatedNetwork network,
      Votes votes,
      Consumer<Runnable> runner) {
    this.votes = votes;
    this.name = name;
    this.scheduler = scheduler;
    this.network = network;
    this.runner = runner;
    originNs = scheduler.random.nextLong() >> 8;
    driftPerMille = scheduler.random.nextInt(-10, 11);
  }

  private final class SimulatedThread implements Loop {
    private final Deque<Runnable> tasks = new ArrayDeque<>();
    private final String purpose;
    private final long usualNs;
    private boolean hasTurn;

    SimulatedThread(String purpose, long usualNs) {
      this.purpose = purpose;
      this.usualNs = usualNs;
      threads.add(this);
    }

    @Override
    public void execute(Runnable task) {
      tasks.add(task);
      askForTurn();
    }

    @Override
    public void schedule(long delayMs, Runnable task) {
      long delayNs = delayMs * MS;
      scheduler.after(delayNs - delayNs / 1_000 * driftPerMille, () -> execute(task));
    }

    private void askForTurn() {
      if (!hasTurn && !dead && !tasks.isEmpty()) {
        hasTurn = true;
        long waitNs = scheduler.between(usualNs / 10, usualNs * (scheduler.oneIn(50) ? 100 : 2));
        scheduler.after(waitNs + Math.max(0, frozenUntilNs - scheduler.nowNs()), this::takeTurn);
      }
    }

    private void takeTurn() {
      if (!dead && scheduler.nowNs() >= frozenUntilNs) {
        runner.accept(tasks.remove());
      }
      hasTurn = false;
      askForTurn();
    }
  }

  void freeze(long forNs) {
    frozenUntilNs = Math.max(frozenUntilNs, scheduler.nowNs() + forNs);
  }

  /** Each group has a loop of its own, which is named for it. */
  void sent(Loop loop, Connection.Listener link, byte[] frame) {
    votes.sent(((SimulatedThread) loop).purpose, link, frame);
  }

  void kill() {
    dead = true;
  }

  boolean isDead() {
    return dead;
  }

  /** Runs only the tasks that {@code asking} gives to the threads of this dead process. */
  void cleanUp(Runnable asking) {
    threads.forEach(thread -> thread.tasks.clear());
    asking.run();
    for (Runnable task : threads.stream().flatMap(thread -> thread.tasks.stream()).toList()) {
      try {
        task.run();
      } catch (RuntimeException diedMidway) {
        // The garbage collector closes what is left.
      }
    }
  }

  @Override
  public long nanoTime() {
    return originNs + scheduler.nowNs() + scheduler.nowNs() / 1_000 * driftPerMille;
  }

  @Override
  public Random random() {
    return scheduler.random;
  }

  @Override
  public Loop newLoop(String purpose) {
    return new SimulatedThread(purpose, 100 * US);
  }

  @Override
  public Executor newWorker(String purpose) {
    return new SimulatedThread(purpose, scheduler.between(MS / 2, 10 * MS));
  }

  @Override
  public void listen(
      InetSocketAddress address, Loop loop, Supplier<Connection.Listener> listeners) {
    network.listen(this, loop, listeners);
  }

  @Override
  public void connect(InetSocketAddress address, Loop loop, Connection.Listener listener) {
    network.connect(this, address.getHostString(), loop, listener);
  }
}
