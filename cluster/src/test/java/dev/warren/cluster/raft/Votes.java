package dev.warren.cluster.raft;

import dev.warren.cluster.net.Connection;
import dev.warren.cluster.net.NodeLink;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.HashMap;
import java.util.Map;

/**
 * Checks, in the frames that one node sends, that it never forgets a term or votes twice in one.
 */
public final class Votes {
  private static final byte RAFT = firstByteOfRaftFrames();

  private final String node;
  private int frames;
  private final Map<String, GroupFiles.Vote> newest = new HashMap<>();

  public Votes(String node) {
    this.node = node;
  }

  private static byte firstByteOfRaftFrames() {
    ByteBuf frame = NodeLink.message(NodeLink.Topic.RAFT, 0);
    byte first = frame.readByte();
    frame.release();
    return first;
  }

  public void sent(String group, Connection.Listener link, byte[] bytes) {
    ByteBuf frame = Unpooled.wrappedBuffer(bytes);
    if (frame.readByte() != RAFT) {
      return;
    }
    frames++;
    RaftFrames.Kind kind = RaftFrames.kindOf(frame);
    GroupFiles.Vote now =
        switch (kind) {
          case APPEND -> new GroupFiles.Vote(RaftFrames.Append.read(frame).term(), node);
          case APPENDED -> new GroupFiles.Vote(RaftFrames.Appended.read(frame).term(), null);
          case PRE_VOTE -> new GroupFiles.Vote(RaftFrames.Ballot.read(frame).term() - 1, null);
          case VOTE -> new GroupFiles.Vote(RaftFrames.Ballot.read(frame).term(), node);
          case VOTED -> {
            RaftFrames.Ballot ballot = RaftFrames.Ballot.read(frame);
            yield new GroupFiles.Vote(
                ballot.term(), ballot.flag() ? ((NodeLink) link).peer().name() : null);
          }
          default -> null;
        };
    if (now != null) {
      newest.merge(group, now, (before, same) -> checked(group, before, now));
    }
  }

  /** How many of Raft's frames the node has sent. */
  public int frames() {
    return frames;
  }

  private GroupFiles.Vote checked(String group, GroupFiles.Vote before, GroupFiles.Vote now) {
    if (now.term() > before.term() || (now.term() == before.term() && before.candidate() == null)) {
      return now;
    } else if (now.term() == before.term() && (now.candidate() == null || now.equals(before))) {
      return before;
    }
    throw new AssertionError("%s has gone from %s to %s in %s".formatted(node, before, now, group));
  }
}
