/**
 * Delivers operations in bulk requests, several at once, through overload and outages, and never
 * out of order for any one document.
 */
@NullMarked
package dev.weir.elasticsearch.bulk;

import org.jspecify.annotations.NullMarked;
