package dev.warren.broker;

import dev.warren.broker.access.Logins;
import dev.warren.broker.backup.Backups;
import dev.warren.broker.client.Session;
import dev.warren.broker.client.Sessions;
import dev.warren.broker.counting.ConsumerTimeouts;
import dev.warren.broker.counting.Counters;
import dev.warren.broker.erasure.ErasureService;
import dev.warren.broker.erasure.StandbyErasure;
import dev.warren.broker.events.Events;
import dev.warren.broker.events.NodeEvents;
import dev.warren.broker.login.Authenticator;
import dev.warren.broker.login.Principal;
import dev.warren.broker.login.Undecided;
import dev.warren.broker.monitoring.Monitoring;
import dev.warren.broker.node.AuditLines;
import dev.warren.broker.node.BrokerOptions;
import dev.warren.broker.node.NodeResources;
import dev.warren.broker.node.NodeRuntime;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.node.SingleNode;
import dev.warren.broker.pressure.Alarms;
import dev.warren.broker.pressure.InFlight;
import dev.warren.broker.pressure.MemoryBudget;
import dev.warren.broker.pressure.MemoryShares;
import dev.warren.broker.session.EventSender;
import dev.warren.broker.session.Services;
import dev.warren.broker.session.SessionListener;
import dev.warren.broker.standby.Site;
import dev.warren.broker.standby.Standby;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.TopologyLog;
import dev.warren.concurrent.Futures;
import dev.warren.concurrent.UntilStopped;
import dev.warren.queues.message.DropCounts;
import dev.warren.storage.DataDirectory;
import dev.warren.storage.LogLines;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * One node's broker. It opens the data directory, holds the topology and the shards, and opens
 * sessions for clients.
 */
public final class Broker implements Closeable {
  private static final long ALARM_INTERVAL_MS = 200;
  private static final long ENCRYPTION_INTERVAL_MS = 1_000;

  private final DataDirectory directory;
  private final Topology topology = new Topology();
  private final NodeRuntime runtime;
  private final Services services;
  private final Sessions sessions = new Sessions();
  private final ExecutorService hashing;
  private final ScheduledExecutorService watchdog;
  private final Logins logins;
  private final Authenticator authenticator;
  private final EventSender eventSender;
  private final Monitoring monitoring;
  private final ErasureService erasures;
  private final ScheduledExecutorService standbyThread;
  private final Standby standby;
  private final Backups backups;

  private Broker(BrokerOptions options, NodeRuntime.Factory factory, Consumer<Throwable> onFailure)
      throws IOException {
    directory = DataDirectory.open(options.dataDirectory(), options.keys());
    DropCounts drops = new DropCounts();
    Counters counters = new Counters();
    directory.timeSyncs(counters.syncs()::record);
    InstantSource clock = InstantSource.system();
    InFlight inFlight = new InFlight();
    Alarms alarms =
        new Alarms(
            directory,
            inFlight,
            options.diskFreeBytes(),
            options.memoryBytes(),
            sessions::alarmChanged);
    runtime =
        factory.open(
            new NodeResources(
                options.nodeName(),
                directory.path(),
                directory,
                topology,
                options.shards(),
                drops,
                counters,
                clock,
                alarms::reason,
                sessions::alarmChanged,
                sessions::accessChanged,
                onFailure));
    eventSender =
        new EventSender(
            this::services, Executors.newSingleThreadScheduledExecutor(daemon("warren-events")));
    backups = new Backups(runtime.nodes(), topology, directory.encryption());
    Events events = new Events(topology, runtime.nodes().self(), clock, eventSender);
    services =
        new Services(
            topology,
            runtime,
            options.limits(),
            alarms,
            inFlight,
            new MemoryBudget(MemoryShares.TRANSACTION_BYTES),
            drops,
            counters,
            new ConsumerTimeouts(),
            events,
            options.interceptors(),
            clock);
    topology.listen(sessions);

    erasures =
        new ErasureService(
            services, Executors.newSingleThreadScheduledExecutor(daemon("warren-erasures")));
    int hashers = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
    hashing = Executors.newFixedThreadPool(hashers, daemon("warren-passwords"));
    logins = new Logins(hashing);
    authenticator = new Authenticator(topology, logins, clock);
    monitoring =
        new Monitoring(
            services,
            sessions,
            authenticator,
            runtime.nodes(),
            options,
            Executors.newSingleThreadScheduledExecutor(daemon("warren-monitoring")));

    standbyThread = Executors.newSingleThreadScheduledExecutor(daemon("warren-standby"));
    standby =
        new Standby(
            new Site(
                topology,
                runtime.topologyLog(),
                runtime.shards(),
                runtime.nodes(),
                clock,
                new UntilStopped(standbyThread)),
            sessions::connectionCount);
    standby.runOn(standbyThread);
    erasures.addPlace("standby", new StandbyErasure(standby, clock, standbyThread));
    alarms.check();
    watchdog = Executors.newSingleThreadScheduledExecutor(daemon("warren-alarms"));
    Futures.every(watchdog, ALARM_INTERVAL_MS, ALARM_INTERVAL_MS, () -> check(alarms, onFailure));
    Futures.every(
        watchdog,
        ALARM_INTERVAL_MS,
        ALARM_INTERVAL_MS,
        new NodeEvents(events, alarms, runtime.nodes())::check);
    if (unencryptedFiles() > 0) {
      Futures.every(
          watchdog, ENCRYPTION_INTERVAL_MS, ENCRYPTION_INTERVAL_MS, this::checkEncryption);
    }
  }

  /**
   * Recovers a single node from its data directory. If that fails, the process should end.
   *
   * @param onFailure hears of a failed sync or of damaged data, and must stop the process at once
   */
  public static Broker open(BrokerOptions options, Consumer<Throwable> onFailure)
      throws IOException {
    return open(options, SingleNode::new, onFailure);
  }

  /** As {@link #open(BrokerOptions, Consumer)}, with another runtime, such as a cluster. */
  public static Broker open(
      BrokerOptions options, NodeRuntime.Factory runtimeFactory, Consumer<Throwable> onFailure)
      throws IOException {
    return new Broker(options, runtimeFactory, onFailure);
  }

  private static void check(Alarms alarms, Consumer<Throwable> onFailure) {
    try {
      alarms.check();
    } catch (IOException | RuntimeException e) {
      onFailure.accept(e);
    }
  }

  private void checkEncryption() {
    try {
      directory.encryption().checkProgress(directory);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public boolean isEncrypted() {
    return directory.encryption().isOn();
  }

  /** Returns how many files from before encryption was turned on are still to be encrypted. */
  public int unencryptedFiles() {
    return directory.encryption().plainFiles();
  }

  /** Returns the stored form of the audit log that has this file under the data directory. */
  public AuditLines auditLines(Path current) {
    return new AuditLines(new LogLines(current, directory.encryption()));
  }

  private static ThreadFactory daemon(String name) {
    return new DefaultThreadFactory(name, true);
  }

  public Topology topology() {
    return topology;
  }

  public TopologyLog topologyLog() {
    return runtime.topologyLog();
  }

  public Nodes nodes() {
    return runtime.nodes();
  }

  public Services services() {
    return services;
  }

  /** Lets other sites link to this one through ordinary connections. */
  public void acceptMeshLinks(Sessions.MeshAcceptor acceptor) {
    sessions.acceptMeshLinks(acceptor);
  }

  public Backups backups() {
    return backups;
  }

  public Standby standby() {
    return standby;
  }

  public Monitoring monitoring() {
    return monitoring;
  }

  public DataDirectory directory() {
    return directory;
  }

  public ErasureService erasures() {
    return erasures;
  }

  public Authenticator authenticator() {
    return authenticator;
  }

  public Logins logins() {
    return logins;
  }

  /**
   * Opens a session for an authenticated user, or throws if it may not enter the virtual host.
   *
   * @param loop the one thread that uses the session and hears from it
   * @throws Undecided as any later operation of the session may
   */
  public Session connect(
      Principal user, String vhost, ScheduledExecutorService loop, SessionListener listener) {
    return sessions.open(services, user, vhost, loop, listener);
  }

  /**
   * Lets the shards finish their requests, and checkpoints their journals. Close the sessions
   * first.
   */
  @Override
  public void close() throws IOException {
    watchdog.shutdown();
    standbyThread.shutdownNow();
    monitoring.close();
    erasures.close();
    authenticator.close();
    hashing.shutdownNow();
    eventSender.close();
    runtime.close();
    try {
      watchdog.awaitTermination(1, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    directory.close();
  }
}
