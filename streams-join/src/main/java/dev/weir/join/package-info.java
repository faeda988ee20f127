/**
 * The window join, in two stages. {@code pack} reads each input row once and sends it, packed with
 * others, to the task that owns its key. {@code window} stores those packs, and joins a window when
 * {@code watermark} says that it is whole.
 */
@NullMarked
package dev.weir.join;

import org.jspecify.annotations.NullMarked;
