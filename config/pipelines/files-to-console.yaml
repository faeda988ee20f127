# A join that needs no server: weir run --bounded config/pipelines/files-to-console.yaml
name: shop

streams:
  orders:
    source:
      type: files
      path: data/orders*.jsonl
      schema: order_id bigint, item string, placed timestamp

  payments:
    source:
      type: files
      path: data/payments*.jsonl
      schema: order_id bigint, amount decimal(8,2), paid timestamp

  settled:
    join:
      type: full
      left:  {stream: orders,   key: [order_id], time: placed}
      right: {stream: payments, key: [order_id], time: paid}
      window: 5m
      select: [order_id, item, amount]
    sinks:
      screen:
        type: console
