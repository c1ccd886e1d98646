/** The routes of the event mesh. */
@NullMarked
package dev.warren.management.mesh;

import org.jspecify.annotations.NullMarked;
