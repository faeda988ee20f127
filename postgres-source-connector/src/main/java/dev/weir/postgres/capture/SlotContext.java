package dev.weir.postgres.capture;

import dev.weir.capture.CaptureReaderOptions;
import dev.weir.capture.route.RecordAckQueue;
import dev.weir.kafka.CompactedStateTopic;
import dev.weir.postgres.server.PostgresServer;

/** What a reader keeps from one connection to the next. */
record SlotContext(
    CaptureReaderOptions options,
    PostgresServer server,
    CompactedStateTopic state,
    SlotPositionStore positions,
    RecordAckQueue queue) {}
