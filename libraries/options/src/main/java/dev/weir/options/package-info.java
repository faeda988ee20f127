/**
 * What every option list shares. Each option is defined once, in a Kafka {@code ConfigDef}; this
 * package adds durations, sizes, choices, and errors that know their key.
 */
@NullMarked
package dev.weir.options;

import org.jspecify.annotations.NullMarked;
