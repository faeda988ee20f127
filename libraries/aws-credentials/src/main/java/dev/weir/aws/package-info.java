/** The options that every AWS client takes, and the clients that they configure. */
@NullMarked
package dev.weir.aws;

import org.jspecify.annotations.NullMarked;
