/** Column types and schemas, and the JSON that stands for their values on a topic. */
@NullMarked
package dev.weir.rows;

import org.jspecify.annotations.NullMarked;
