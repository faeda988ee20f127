/** What Iceberg's sink calls in Kafka, and Kafka 4.4 has moved. */
@NullMarked
package org.apache.kafka.common.utils;

import org.jspecify.annotations.NullMarked;
