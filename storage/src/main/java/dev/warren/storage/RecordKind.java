package dev.warren.storage;

/** What a journal record holds. The ordinal is stored, so add kinds only at the end. */
public enum RecordKind {
  /** Commands, which recovery replays. */
  COMMANDS,
  /** Blocks that matter only to a later checkpoint, such as index pages and relocated messages. */
  BLOCKS,
  /**
   * A record whose header says how far the journal was synced. In a replicated log it also names
   * the last entry.
   */
  MARK,
  /** An entry of a replicated log. Its owner replays it, once it knows that it is committed. */
  ENTRY
}
