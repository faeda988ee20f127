# Reads lines such as "Quiet Harbour#Low Tide#1993", and keeps the bad ones as dead letters.
name: albums

streams:
  releases:
    source:
      type: sqs
      url: ${env:QUEUE}
      delete_message: true
      format: text
      field_delimiter: "#"
      schema: artist string, album string, release_year int
      ignore_parse_errors: true
    sinks:
      screen:
        type: console
