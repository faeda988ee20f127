/**
 * Asks the destinations whether they have what the topics imply. It only reads them, and judges
 * only the records below a sink's committed offsets.
 */
@NullMarked
package dev.weir.audit.verify;

import org.jspecify.annotations.NullMarked;
