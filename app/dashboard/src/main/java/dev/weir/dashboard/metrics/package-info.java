/** The figures in Prometheus's format. */
@NullMarked
package dev.weir.dashboard.metrics;

import org.jspecify.annotations.NullMarked;
