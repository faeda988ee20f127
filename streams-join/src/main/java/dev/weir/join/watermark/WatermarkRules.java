package dev.weir.join.watermark;

import java.util.function.LongUnaryOperator;

/**
 * How watermarks advance. Lengths are in milliseconds.
 *
 * @param eventTimeAt the event time that a clock shows at an instant
 */
public record WatermarkRules(
    long delay, long idleTimeout, boolean waitsForSource, LongUnaryOperator eventTimeAt) {}
