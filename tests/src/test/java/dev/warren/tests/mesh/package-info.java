/** The event mesh between real sites. */
@NullMarked
package dev.warren.tests.mesh;

import org.jspecify.annotations.NullMarked;
