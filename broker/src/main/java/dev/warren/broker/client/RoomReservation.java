package dev.warren.broker.client;

import dev.warren.broker.port.Event;
import dev.warren.broker.port.Request;
import dev.warren.broker.port.Room;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.QueueDefinition;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Reserves room in the targets of a job for one step of it, so that it pushes no message out. */
final class RoomReservation {
  private RoomReservation() {}

  /** Runs a step with the room that all targets have for it, and then releases that. */
  static <T> CompletableFuture<T> around(
      Session session,
      List<Queue> targets,
      int messages,
      Function<Room, CompletableFuture<T>> step) {
    long holder = QueueDefinition.newId();
    Room wanted = new Room(messages, Long.MAX_VALUE);
    List<Queue> limited =
        targets.stream()
            .filter(queue -> queue.settings().limitsLength() || queue.settings().usesKeyRoom())
            .toList();
    CompletableFuture<Room> least = CompletableFuture.completedFuture(Room.UNLIMITED);
    for (Queue queue : limited) {
      least =
          least.thenCombine(
              session.ask(
                  queue, ticket -> new Request.Reserve(ticket, queue.id(), holder, wanted, false)),
              (room, answer) ->
                  answer instanceof Event.Reserved reserved ? room.min(reserved.room()) : room);
    }
    CompletableFuture<T> result = least.thenCompose(step);
    return result
        .handle(
            (done, failure) ->
                limited.stream()
                    .map(
                        queue ->
                            session.ask(
                                queue,
                                ticket -> Request.Reserve.release(ticket, queue.id(), holder)))
                    .toList())
        .thenCompose(Session::all)
        .thenCompose(released -> result);
  }
}
