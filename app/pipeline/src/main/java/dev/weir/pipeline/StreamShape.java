package dev.weir.pipeline;

import dev.weir.rows.RowType;
import java.util.Optional;

/**
 * What is known of a stream's rows before any is read.
 *
 * @param zone the zone that its source reads wall-clock times in, if it names one
 * @param keyless whether it is a change stream that is sure to have no key
 */
record StreamShape(
    String topic,
    Optional<RowType> schema,
    boolean changes,
    boolean keyless,
    boolean joined,
    Optional<String> zone) {}
