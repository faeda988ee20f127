package dev.weir.runner;

/** The work of a run has failed, with a message for the user. */
public final class RunException extends RuntimeException {
  RunException(String message) {
    super(message);
  }

  RunException(String message, Throwable cause) {
    super(message, cause);
  }
}
