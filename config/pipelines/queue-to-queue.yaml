# Copies the JSON rows of a queue into another, and leaves the first as it was:
#   weir run --bounded queue-to-queue.yaml
# Each object becomes one message. Attributes and SNS envelopes are not carried over.
name: copy

streams:
  messages:
    source:
      type: sqs
      url: ${env:QUEUE}
      mode: drain
      delete_message: false
    sinks:
      target:
        type: sqs
        url: ${env:TARGET_QUEUE}
