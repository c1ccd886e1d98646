/** The routes for shovels and the other links. */
@NullMarked
package dev.warren.management.links;

import org.jspecify.annotations.NullMarked;
