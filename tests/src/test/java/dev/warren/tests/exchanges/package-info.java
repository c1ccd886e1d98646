/** Declaring exchanges, binding them and routing through them. */
@NullMarked
package dev.warren.tests.exchanges;

import org.jspecify.annotations.NullMarked;
