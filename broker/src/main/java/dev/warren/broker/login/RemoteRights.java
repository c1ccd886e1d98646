package dev.warren.broker.login;

import dev.warren.broker.access.Action;
import dev.warren.broker.login.Question.Subject;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.Octets;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Rights that a service decides, one question at a time. Each is asked once. An old answer is asked
 * again when it is next needed, and holds until the new one has come, so an outage takes nothing
 * from a client that goes on as before.
 */
public final class RemoteRights implements Rights {
  /** How many answers of one subject are kept. Those on virtual hosts are all kept. */
  static final int CAPACITY = 2_048;

  private static final long FRESH_NANOS = TimeUnit.MINUTES.toNanos(1);

  /** Answers questions about one user. It must not block. */
  public interface Service {
    CompletableFuture<Boolean> ask(Question question);

    /** Whether every question on this subject would be allowed, so that none is asked or kept. */
    default boolean allowsAll(Subject subject) {
      return false;
    }
  }

  private record Key(String vhost, String resource, String name, String permission, String topic) {}

  private static final class Answer {
    CompletableFuture<Boolean> latest;
    long askedAtNanos;
    @Nullable Boolean earlier;

    Answer(CompletableFuture<Boolean> latest, long askedAtNanos) {
      this.latest = latest;
      this.askedAtNanos = askedAtNanos;
    }

    @Nullable Boolean known() {
      return (latest.isDone() && !latest.isCompletedExceptionally()) ? latest.join() : earlier;
    }
  }

  private final String backend;
  private final String saved;
  private final Service service;
  private final LongSupplier nanoTime;
  private final Map<Subject, Map<Key, Answer>> answers = new EnumMap<>(Subject.class);

  /** See {@link Rights#backend} and {@link Rights#saved}. */
  public RemoteRights(String backend, String saved, Service service) {
    this(backend, saved, service, System::nanoTime);
  }

  RemoteRights(String backend, String saved, Service service, LongSupplier nanoTime) {
    this.backend = backend;
    this.saved = saved;
    this.service = service;
    this.nanoTime = nanoTime;
  }

  @Override
  public boolean mayEnter(VirtualHost vhost) {
    return service.allowsAll(Subject.VHOST)
        || answer(Subject.VHOST, new Key(vhost.name(), "", "", "", ""));
  }

  @Override
  public boolean allows(VirtualHost vhost, Action action, Resource kind, String name) {
    String resource = kind == Resource.QUEUE ? "queue" : "exchange";
    return service.allowsAll(Subject.RESOURCE)
        || answer(Subject.RESOURCE, new Key(vhost.name(), resource, name, action.wireName(), ""));
  }

  @Override
  public boolean allowsTopic(VirtualHost vhost, Action action, String exchange, String key) {
    // Only a key in a CC header can be longer, and what is kept must stay small.
    return service.allowsAll(Subject.TOPIC)
        || (key.length() <= Octets.MAX_SHORT_LENGTH
            && answer(
                Subject.TOPIC, new Key(vhost.name(), "topic", exchange, action.wireName(), key)));
  }

  private synchronized boolean answer(Subject subject, Key key) {
    Map<Key, Answer> kept =
        answers.computeIfAbsent(subject, first -> new LinkedHashMap<>(4, 0.75f, true));
    Answer answer = kept.get(key);
    long now = nanoTime.getAsLong();
    if (answer == null) {
      answer = new Answer(ask(subject, key), now);
      kept.put(key, answer);
      if (subject != Subject.VHOST && kept.size() > CAPACITY) {
        kept.remove(kept.keySet().iterator().next());
      }
    } else if (answer.latest.isDone()
        && (answer.known() == null || now - answer.askedAtNanos > FRESH_NANOS)) {
      answer.earlier = answer.known();
      answer.latest = ask(subject, key);
      answer.askedAtNanos = now;
    }
    Boolean known = answer.known();
    if (known == null) {
      throw new Undecided(answer.latest);
    }
    return known;
  }

  private CompletableFuture<Boolean> ask(Subject subject, Key key) {
    Map<String, String> variables = new LinkedHashMap<>();
    variables.put("vhost", key.vhost);
    if (subject != Subject.VHOST) {
      variables.put("resource", key.resource);
      variables.put("name", key.name);
      variables.put("permission", key.permission);
    }
    if (subject == Subject.TOPIC) {
      variables.put("routing_key", key.topic);
    }
    return service.ask(new Question(subject, variables));
  }

  @Override
  public synchronized void forgetRefusals() {
    for (Map<Key, Answer> kept : answers.values()) {
      kept.values().removeIf(answer -> Objects.equals(answer.known(), false));
    }
  }

  @Override
  public String backend() {
    return backend;
  }

  @Override
  public String saved() {
    return saved;
  }
}
