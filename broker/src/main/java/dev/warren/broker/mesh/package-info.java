/** The event mesh as one site sees it: its name, what it tells its peers, and their links. */
@NullMarked
package dev.warren.broker.mesh;

import org.jspecify.annotations.NullMarked;
