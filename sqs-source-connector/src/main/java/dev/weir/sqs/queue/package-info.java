/** One queue and the client that talks to it, shared by the source and the sink. */
@NullMarked
package dev.weir.sqs.queue;

import org.jspecify.annotations.NullMarked;
