/** The parameters that define links, read from JSON and checked. */
@NullMarked
package dev.warren.federation.definition;

import org.jspecify.annotations.NullMarked;
