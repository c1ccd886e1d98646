/** Keeps links running, each on one node, and reports on them. */
@NullMarked
package dev.warren.federation.link;

import org.jspecify.annotations.NullMarked;
