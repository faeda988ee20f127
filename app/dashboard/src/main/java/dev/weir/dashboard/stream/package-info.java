/** What is read from Kafka only while someone looks at a stream. */
@NullMarked
package dev.weir.dashboard.stream;

import org.jspecify.annotations.NullMarked;
