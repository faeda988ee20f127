/**
 * The crash run: a whole job on two workers, under faults, held against a join that DuckDB makes of
 * the same input. It knows Weir only as users do, by the distribution's command and plugins.
 */
@NullMarked
package dev.weir.benchmarks.crash;

import org.jspecify.annotations.NullMarked;
