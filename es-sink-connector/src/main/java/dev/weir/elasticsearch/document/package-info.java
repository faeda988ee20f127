/**
 * Turns a record into a bulk operation: its index, its id, and its document. Fields are left out
 * while the document is written, so no filtered row is ever built.
 */
@NullMarked
package dev.weir.elasticsearch.document;

import org.jspecify.annotations.NullMarked;
