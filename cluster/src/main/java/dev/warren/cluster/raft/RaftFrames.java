package dev.warren.cluster.raft;

import dev.warren.cluster.net.NodeLink;
import io.microraft.model.RaftModelFactory;
import io.microraft.model.log.LogEntry;
import io.microraft.model.message.AppendEntriesFailureResponse;
import io.microraft.model.message.PreVoteRequest;
import io.microraft.model.message.PreVoteResponse;
import io.microraft.model.message.RaftMessage;
import io.microraft.model.message.TriggerLeaderElectionRequest;
import io.microraft.model.message.VoteRequest;
import io.microraft.model.message.VoteResponse;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;

/**
 * Encodes the Raft messages that replicas send each other, and converts them to and from
 * MicroRaft's. Each frame begins with its kind.
 */
final class RaftFrames {
  enum Kind {
    APPEND,
    APPENDED,
    STALE_TERM,
    PRE_VOTE,
    PRE_VOTED,
    VOTE,
    VOTED,
    TIMEOUT_NOW
  }

  private static final Kind[] KINDS = Kind.values();

  /**
   * The AppendEntries request. The entries follow it, each after its length.
   *
   * @param flow MicroRaft's number for the request, or zero if it waits for no answer
   * @param sentNs by the leader's clock. The answer repeats it, and the leader's lease runs from
   *     then
   * @param leaseNs the duration of the {@link LeaseGrant}, which the answer repeats too
   * @param minMatchIndex every member has the log up to this index
   * @param logBegins whether the leader keeps no entry before {@code previous}
   * @param quiesce whether the follower has everything, so that heartbeats may stop
   */
  record Append(
      int term,
      EntryId previous,
      long committed,
      long flow,
      long sentNs,
      long leaseNs,
      long minMatchIndex,
      long leadersLast,
      boolean logBegins,
      boolean quiesce) {
    void write(ByteBuf out) {
      previous.write(out.writeInt(term)).writeLong(committed).writeLong(flow).writeLong(sentNs);
      out.writeLong(leaseNs)
          .writeLong(minMatchIndex)
          .writeLong(leadersLast)
          .writeBoolean(logBegins)
          .writeBoolean(quiesce);
    }

    static Append read(ByteBuf in) {
      return new Append(
          in.readInt(),
          EntryId.read(in),
          in.readLong(),
          in.readLong(),
          in.readLong(),
          in.readLong(),
          in.readLong(),
          in.readLong(),
          in.readBoolean(),
          in.readBoolean());
    }
  }

  /**
   * A follower's answer to AppendEntries.
   *
   * @param matches its log equals the leader's, and is synced, up to this index
   * @param mismatch whether it lacks the request's previous entry. It then gives its committed
   *     index
   * @param diskFull whether it has no room for the next entry
   */
  record Appended(
      int term,
      long matches,
      long flow,
      long sentNs,
      long leaseNs,
      boolean mismatch,
      boolean diskFull) {
    void write(ByteBuf out) {
      out.writeInt(term)
          .writeLong(matches)
          .writeLong(flow)
          .writeLong(sentNs)
          .writeLong(leaseNs)
          .writeBoolean(mismatch)
          .writeBoolean(diskFull);
    }

    static Appended read(ByteBuf in) {
      return new Appended(
          in.readInt(),
          in.readLong(),
          in.readLong(),
          in.readLong(),
          in.readLong(),
          in.readBoolean(),
          in.readBoolean());
    }
  }

  private static final RaftModelFactory MODELS = RaftDriver.MODELS;

  private final String group;

  RaftFrames(String group) {
    this.group = group;
  }

  ByteBuf begin(Kind kind) {
    return NodeLink.message(NodeLink.Topic.RAFT, 80).writeByte(kind.ordinal());
  }

  static Kind kindOf(ByteBuf frame) {
    return KINDS[frame.readByte()];
  }

  RaftMessage message(NodeLink from, Append append, List<ByteBuf> entries) {
    List<LogEntry> known = new ArrayList<>(entries.size());
    entries.forEach(entry -> known.add(RaftDriver.entry(EntryTrailer.of(entry), () -> entry)));
    return MODELS
        .createAppendEntriesRequestBuilder()
        .setGroupId(group)
        .setSender(peer(from))
        .setTerm(append.term)
        .setPreviousLogIndex(append.previous.index())
        .setPreviousLogTerm(append.previous.term())
        .setCommitIndex(append.committed)
        .setLogEntries(known)
        .build();
  }

  /**
   * Reports even a mismatch as a success, since MicroRaft would otherwise step back one entry per
   * request.
   */
  RaftMessage message(NodeLink from, Appended answer) {
    return MODELS
        .createAppendEntriesSuccessResponseBuilder()
        .setGroupId(group)
        .setSender(peer(from))
        .setTerm(answer.term)
        .setLastLogIndex(answer.matches)
        .setFlowControlSequenceNumber(answer.flow)
        .build();
  }

  /** Encodes any message except AppendEntries and its successful answer. */
  ByteBuf write(RaftMessage message) {
    if (message instanceof PreVoteRequest request) {
      return ballot(
          Kind.PRE_VOTE,
          message,
          new EntryId(request.getLastLogIndex(), request.getLastLogTerm()),
          true);
    } else if (message instanceof VoteRequest request) {
      return ballot(
          Kind.VOTE,
          message,
          new EntryId(request.getLastLogIndex(), request.getLastLogTerm()),
          request.isSticky());
    } else if (message instanceof TriggerLeaderElectionRequest request) {
      return ballot(
          Kind.TIMEOUT_NOW,
          message,
          new EntryId(request.getLastLogIndex(), request.getLastLogTerm()),
          false);
    } else if (message instanceof PreVoteResponse response) {
      return ballot(Kind.PRE_VOTED, message, EntryId.UNKNOWN, response.isGranted());
    } else if (message instanceof VoteResponse response) {
      return ballot(Kind.VOTED, message, EntryId.UNKNOWN, response.isGranted());
    }
    return ballot(Kind.STALE_TERM, (AppendEntriesFailureResponse) message, EntryId.UNKNOWN, false);
  }

  /**
   * The common form of the election messages and of the refusal of a stale term.
   *
   * @param flag in an answer, whether it is granted. In a request, whether it must not depose a
   *     leader that is heard from
   */
  record Ballot(int term, EntryId last, boolean flag) {
    static Ballot read(ByteBuf in) {
      return new Ballot(in.readInt(), EntryId.read(in), in.readBoolean());
    }
  }

  private ByteBuf ballot(Kind kind, RaftMessage message, EntryId last, boolean flag) {
    return last.write(begin(kind).writeInt(message.getTerm())).writeBoolean(flag);
  }

  RaftMessage message(NodeLink from, Kind kind, Ballot ballot) {
    RaftPeer sender = peer(from);
    long index = ballot.last.index();
    int lastTerm = ballot.last.term();
    return switch (kind) {
      case PRE_VOTE ->
          MODELS
              .createPreVoteRequestBuilder()
              .setGroupId(group)
              .setSender(sender)
              .setTerm(ballot.term)
              .setLastLogIndex(index)
              .setLastLogTerm(lastTerm)
              .build();
      case VOTE ->
          MODELS
              .createVoteRequestBuilder()
              .setGroupId(group)
              .setSender(sender)
              .setTerm(ballot.term)
              .setLastLogIndex(index)
              .setLastLogTerm(lastTerm)
              .setSticky(ballot.flag)
              .build();
      case TIMEOUT_NOW ->
          MODELS
              .createTriggerLeaderElectionRequestBuilder()
              .setGroupId(group)
              .setSender(sender)
              .setTerm(ballot.term)
              .setLastLogIndex(index)
              .setLastLogTerm(lastTerm)
              .build();
      case PRE_VOTED ->
          MODELS
              .createPreVoteResponseBuilder()
              .setGroupId(group)
              .setSender(sender)
              .setTerm(ballot.term)
              .setGranted(ballot.flag)
              .build();
      case VOTED ->
          MODELS
              .createVoteResponseBuilder()
              .setGroupId(group)
              .setSender(sender)
              .setTerm(ballot.term)
              .setGranted(ballot.flag)
              .build();
      default ->
          MODELS
              .createAppendEntriesFailureResponseBuilder()
              .setGroupId(group)
              .setSender(sender)
              .setTerm(ballot.term)
              .build();
    };
  }

  private static RaftPeer peer(NodeLink link) {
    return new RaftPeer(link.peer().peerId());
  }

  static ByteBuf writeEntry(ByteBuf out, ByteBuf entry) {
    return out.writeInt(entry.readableBytes())
        .writeBytes(entry, entry.readerIndex(), entry.readableBytes());
  }

  /** Returns the entries in the rest of a buffer, as slices of it. */
  static List<ByteBuf> readEntries(ByteBuf in) {
    List<ByteBuf> entries = new ArrayList<>(2);
    while (in.isReadable()) {
      entries.add(in.readSlice(in.readInt()));
    }
    return entries;
  }
}
