/** The rules by which a source's or a reader's reports must agree with the topics. */
@NullMarked
package dev.weir.audit.balance;

import org.jspecify.annotations.NullMarked;
