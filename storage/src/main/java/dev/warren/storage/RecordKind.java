package dev.warren.storage;

/** What a record holds. The ordinal is stored: add kinds at the end only. */
public enum RecordKind {
  /** Commands, which recovery replays. */
  COMMANDS,
  /** Blocks that matter only to a later checkpoint, such as index pages and relocated messages. */
  BLOCKS,
  /** Nothing but its header, which says how far the journal was synced. */
  MARK
}
