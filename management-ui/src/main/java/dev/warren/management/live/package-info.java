/** The routes that show what is going on now, gathered from all nodes. */
@NullMarked
package dev.warren.management.live;

import org.jspecify.annotations.NullMarked;
