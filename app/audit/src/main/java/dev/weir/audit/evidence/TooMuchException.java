package dev.weir.audit.evidence;

import org.apache.kafka.common.KafkaException;

/** An audit would need more memory than it has. */
public final class TooMuchException extends KafkaException {
  private static final long serialVersionUID = 1L;

  TooMuchException(String message) {
    super(message);
  }
}
