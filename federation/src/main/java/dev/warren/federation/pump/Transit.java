package dev.warren.federation.pump;

import dev.warren.federation.endpoint.Parcel;

/** One message that a pump holds, and what has become of it. */
final class Transit {
  enum Fate {
    FORWARDED,
    SKIPPED,
    PARKED
  }

  final Parcel parcel;
  final long bytes;
  final long sender;
  final long number;

  /** Whether an earlier pump has counted it, whose ack was lost. */
  final boolean repeat;

  Fate fate = Fate.FORWARDED;
  boolean returned;
  boolean done;

  Transit(Parcel parcel, long sender, long number, boolean repeat) {
    this.parcel = parcel;
    this.bytes = parcel.bytes();
    this.sender = sender;
    this.number = number;
    this.repeat = repeat;
  }
}
