/**
 * The demo: made-up plant events go through two real queues, the join and Elasticsearch, and what
 * arrives is held against a result that is worked out apart from all of them.
 */
@NullMarked
package dev.weir.cli.demo;

import org.jspecify.annotations.NullMarked;
