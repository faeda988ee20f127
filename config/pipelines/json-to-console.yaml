# Shows up to ten messages, and deletes none: weir run --bounded json-to-console.yaml
name: peek

streams:
  people:
    source:
      type: sqs
      url: ${env:QUEUE}
      mode: once
      schema: name string, age int, tags array<string>
    sinks:
      screen:
        type: console
