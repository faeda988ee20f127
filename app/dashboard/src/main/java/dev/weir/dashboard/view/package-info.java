/** What the page is told of groups. No connector's config gets past it. */
@NullMarked
package dev.weir.dashboard.view;

import org.jspecify.annotations.NullMarked;
