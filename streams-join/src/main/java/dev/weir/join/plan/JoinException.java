package dev.weir.join.plan;

/** A fault that stops the join, with a message for its user. */
public final class JoinException extends RuntimeException {
  public JoinException(String message) {
    super(message);
  }
}
