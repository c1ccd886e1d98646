/** The API for a key's trail, across the sites of the mesh. */
@NullMarked
package dev.warren.management.trail;

import org.jspecify.annotations.NullMarked;
