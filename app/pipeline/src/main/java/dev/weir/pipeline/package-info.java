/**
 * The pipeline file. It is read with the place of every key, and translated into the configs of the
 * connectors and joins that it stands for; their own definitions do the validating.
 */
@NullMarked
package dev.weir.pipeline;

import org.jspecify.annotations.NullMarked;
