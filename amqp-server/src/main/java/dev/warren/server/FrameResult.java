package dev.warren.server;

/** What became of a frame. One that is not done stays in the input, and is offered again. */
enum FrameResult {
  DONE,
  NEEDS_MORE_INPUT,
  HELD_UP
}
