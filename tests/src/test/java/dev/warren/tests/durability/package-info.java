/** What outlasts a stop, a crash or damage on disk, and what does not. */
@NullMarked
package dev.warren.tests.durability;

import org.jspecify.annotations.NullMarked;
