package dev.warren.cluster.raft;

import dev.warren.cluster.net.NodeLink;
import io.microraft.model.message.AppendEntriesRequest;
import io.microraft.model.message.InstallSnapshotRequest;
import io.microraft.model.message.PreVoteRequest;
import io.microraft.model.message.PreVoteResponse;
import io.microraft.model.message.RaftMessage;
import io.microraft.model.message.VoteResponse;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Passes Raft messages between a replica and its group's links, and drops the votes and campaigns
 * that a leader's lease or a damaged log forbids.
 */
final class RaftTransport {
  private final Group group;
  private final RaftFrames frames;
  private final Elections elections;
  private final SnapshotFetcher fetcher;

  /** Supplies the repair while the replica is damaged, and otherwise null. */
  private final Supplier<@Nullable LogRepair> repairs;

  private AppendHandler appendHandler;

  RaftTransport(
      Group group,
      Elections elections,
      SnapshotFetcher fetcher,
      Supplier<@Nullable LogRepair> repairs) {
    this.group = group;
    this.elections = elections;
    this.fetcher = fetcher;
    this.repairs = repairs;
    frames = group.frames();
    appendHandler = new AppendHandler(group);
  }

  void journalOpened() {
    appendHandler = new AppendHandler(group);
  }

  /** Sends MicroRaft's requests. Its answers go back on the link that asked. */
  void send(OpenReplica open) {
    for (RaftDriver.Outgoing next; (next = open.raft.outgoing.poll()) != null; ) {
      RaftMessage message = next.message();
      LogShipper shipper = group.self().equals(open.raft.leader()) ? open.shipper : null;
      if (message instanceof AppendEntriesRequest request) {
        if (shipper != null) {
          shipper.send(next.peer(), request);
        }
      } else if (message instanceof InstallSnapshotRequest request) {
        if (shipper != null) {
          shipper.send(next.peer(), request);
        }
      } else if (!(message instanceof PreVoteRequest)
          || (repairs.get() == null
              && elections.mayCampaign()
              && message.getTerm() > open.raft.term())) {
        NodeLink link = group.linkSet().toPeer(next.peer());
        if (link != null) {
          link.send(frames.write(message));
        }
      }
    }
  }

  void receive(OpenReplica open, NodeLink link, ByteBuf frame) throws IOException {
    RaftFrames.Kind kind = RaftFrames.kindOf(frame);
    switch (kind) {
      case APPEND -> append(open, link, RaftFrames.Append.read(frame), frame);
      case APPENDED -> appended(open, link, RaftFrames.Appended.read(frame));
      default -> ballot(open, link, kind, RaftFrames.Ballot.read(frame));
    }
  }

  private void append(OpenReplica open, NodeLink link, RaftFrames.Append append, ByteBuf entries)
      throws IOException {
    if (append.term() >= open.raft.term()) {
      elections.heardFrom(link.peer().peerId(), append.leaseNs());
      open.quiescedOn = append.quiesce() ? link : null;
      LogRepair repair = repairs.get();
      if (repair != null) {
        repair.heardOf(new EntryId(append.leadersLast(), append.term()));
      }
    }
    long copyFrom = appendHandler.take(open, link, append, RaftFrames.readEntries(entries));
    if (copyFrom > 0) {
      fetcher.start(link.peer().name(), open.members(), copyFrom, true);
    }
  }

  private void appended(OpenReplica open, NodeLink link, RaftFrames.Appended answer) {
    LogShipper shipper = open.shipper;
    if (shipper != null && answer.term() == open.raft.term()) {
      shipper.onAnswer(link.peer().peerId(), answer);
      open.raft.handle(frames.message(link, answer), List.of());
      if (open.followRaft()) {
        send(open);
        shipper.sendIfBehind(link.peer().peerId());
      }
    }
  }

  private void ballot(
      OpenReplica open, NodeLink link, RaftFrames.Kind kind, RaftFrames.Ballot ballot) {
    String peer = link.peer().peerId();
    boolean asksForVote = kind == RaftFrames.Kind.PRE_VOTE || kind == RaftFrames.Kind.VOTE;
    if (open.shipper != null) {
      open.shipper.endQuiescence(peer);
    } else if (asksForVote && peer.equals(open.raft.leader())) {
      // The leader has stepped down.
      open.quiescedOn = null;
    }
    if (kind == RaftFrames.Kind.TIMEOUT_NOW) {
      // Run the timers that fell due during quiescence, or one of them would end this election.
      open.raft.run(repairs.get() == null);
    }
    LogRepair repair = repairs.get();
    if (asksForVote
        && ((ballot.flag() && !elections.maySupport(peer))
            || (repair != null && !ballot.last().reaches(repair.formerEnd())))) {
      return;
    } else if (kind == RaftFrames.Kind.PRE_VOTED && !elections.mayCampaign()) {
      // It has heard from its leader since it asked, and its own vote would break that promise.
      return;
    }
    // MicroRaft refuses a pre-vote for an old term, and the candidate does not learn the newer one
    // from that. If it has the only log that could win, nobody is ever elected.
    int term =
        kind == RaftFrames.Kind.PRE_VOTE
            ? Math.max(ballot.term(), open.raft.term())
            : ballot.term();
    open.raft.handle(
        frames.message(link, kind, new RaftFrames.Ballot(term, ballot.last(), ballot.flag())),
        List.of());
    open.raft.outgoing.removeIf(
        said -> {
          boolean isAnswer =
              said.message() instanceof PreVoteResponse || said.message() instanceof VoteResponse;
          if (isAnswer) {
            link.send(frames.write(said.message()));
          }
          return isAnswer;
        });
  }
}
