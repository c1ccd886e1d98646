package dev.warren.server;

/**
 * The outcome of serving one frame. A frame that is not done stays in the input, and is served
 * again later.
 */
public enum FrameResult {
  DONE,
  NEEDS_MORE_INPUT,
  HELD_UP
}
