package dev.weir.local;

/** A local server that cannot be had, with a message for the user. */
public final class LocalException extends RuntimeException {
  LocalException(String message) {
    super(message);
  }

  LocalException(String message, Throwable cause) {
    super(message, cause);
  }
}
