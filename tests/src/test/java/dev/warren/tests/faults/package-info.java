/** Numbered traffic under faults, and the checker of what came of it. */
@NullMarked
package dev.warren.tests.faults;

import org.jspecify.annotations.NullMarked;
