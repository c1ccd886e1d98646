package dev.warren.federation.pump;

import dev.warren.federation.endpoint.Parcel;

/** What a link does to each message on its way. */
@FunctionalInterface
public interface Step {
  /** May change the parcel's address and properties. Returns false to skip it. */
  boolean apply(Parcel parcel);
}
