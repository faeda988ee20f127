/** What the processors learn from outside their own records, and the records that they write. */
@NullMarked
package dev.weir.join.io;

import org.jspecify.annotations.NullMarked;
