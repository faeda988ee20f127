# Kafka, a Connect worker with Weir's plugins, SQS and Elasticsearch. Run `mvn package` first.
# This file has been validated with `docker compose config`, but it has not been run.
name: weir

services:
  kafka:
    image: apache/kafka:4.4.0
    ports: ["127.0.0.1:9092:9092"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0

  connect:
    # The broker's image is Alpine, so the join's RocksDB gets a glibc base with Kafka copied in.
    build:
      dockerfile_inline: |
        FROM eclipse-temurin:17-jre
        COPY --from=apache/kafka:4.4.0 /opt/kafka /opt/kafka
      context: config/compose
    command: /opt/kafka/bin/connect-distributed.sh /worker.properties
    depends_on: [kafka, sqs, elasticsearch]
    ports: ["127.0.0.1:8083:8083"]
    volumes:
      - ./config/compose/worker.properties:/worker.properties:ro
      - ./app/distribution/target/unpacked/weir-0.1.0/plugins:/plugins:ro
    environment:
      KAFKA_HEAP_OPTS: -Xmx1g
      KAFKA_BOOTSTRAP: kafka:19092
      READINGS_QUEUE: http://sqs:9324/000000000000/readings
      CHECKS_QUEUE: http://sqs:9324/000000000000/checks
      ES_URL: http://elasticsearch:9200
      AWS_ACCESS_KEY_ID: weir
      AWS_SECRET_ACCESS_KEY: weir-local
      AWS_EC2_METADATA_DISABLED: "true"

  sqs:
    image: softwaremill/elasticmq-native:1.7.1
    ports: ["127.0.0.1:9324:9324"]
    volumes:
      - ./config/compose/elasticmq.conf:/opt/elasticmq.conf:ro

  elasticsearch:
    image: docker.elastic.co/elasticsearch/elasticsearch:8.19.21
    ports: ["127.0.0.1:9200:9200"]
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      ES_JAVA_OPTS: -Xms512m -Xmx512m
