/** The HTTP server, and whom it answers. */
@NullMarked
package dev.weir.dashboard.web;

import org.jspecify.annotations.NullMarked;
