/**
 * Shows where each input row of a join is, from the reports of its two stages and what its topics
 * hold.
 */
@NullMarked
package dev.weir.audit.join;

import org.jspecify.annotations.NullMarked;
