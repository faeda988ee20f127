/** The files connectors. */
@NullMarked
package dev.weir.files;

import org.jspecify.annotations.NullMarked;
