# Copies a queue into another, and leaves it as it was: weir run --bounded queue-to-queue.yaml
# With delete_message: true it moves the messages, and can run for ever.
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
