/**
 * Real servers for the demo, for trying Weir out and for its tests. Each is fetched from Maven
 * Central on first use, listens on loopback only, and ends with the process that started it.
 */
@NullMarked
package dev.weir.local;

import org.jspecify.annotations.NullMarked;
