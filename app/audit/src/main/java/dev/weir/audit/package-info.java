/**
 * Holds each hop's reports against the topics, to tell whether every record has arrived and, if
 * not, where it went.
 */
@NullMarked
package dev.weir.audit;

import org.jspecify.annotations.NullMarked;
