package dev.weir.http.read;

import org.jspecify.annotations.Nullable;

/** Finds where each message of a body is, without reading it. */
sealed interface Framing permits JsonFraming, TextFraming {
  /**
   * The next message, or null at the end. What is malformed counts as a message that takes the rest
   * of the body.
   */
  @Nullable Span after(byte[] body, Span previous);

  /** Throws an {@link UnreadableException} if the body's last message is malformed. */
  default void requireWhole(byte[] body, Span last) {}
}
