package dev.warren.federation.pump;

/** Counts one consumer's messages towards its link's progress, each of them once. */
final class Tally {
  private final Progress progress;
  private final long limit;

  /** Taken, and not yet done. */
  private long uncounted;

  private long forwarded;
  private long skipped;
  private long parked;

  Tally(Progress progress, long limit) {
    this.progress = progress;
    this.limit = limit;
  }

  /** Whether an earlier consumer has counted the message with this number. */
  boolean wasCounted(long sender, long number) {
    return sender == progress.countedSender && number < progress.countedBelow;
  }

  /** Whether what is done and what is taken make up the link's limit. */
  boolean hasTakenAll() {
    return limit != Long.MAX_VALUE && progress.done() + uncounted >= limit;
  }

  boolean hasDoneAll() {
    return limit != Long.MAX_VALUE && progress.done() >= limit;
  }

  void taken(HeldMessage held) {
    uncounted += held.alreadyCounted ? 0 : 1;
  }

  /** Shows in the progress with the next {@link #report}. */
  void done(HeldMessage held) {
    if (held.spoolMark != SourceQueue.UNMARKED) {
      progress.confirmedAfterSpooling.add(held.spoolMark);
    }
    if (held.alreadyCounted) {
      return;
    }
    uncounted--;
    switch (held.outcome) {
      case FORWARDED -> forwarded++;
      case SKIPPED -> skipped++;
      case PARKED -> parked++;
    }
    progress.countedSender = held.sender;
    progress.countedBelow = held.number + 1;
  }

  void report() {
    if (forwarded + skipped + parked > 0) {
      progress.count(forwarded, skipped, parked);
      forwarded = 0;
      skipped = 0;
      parked = 0;
    }
  }
}
