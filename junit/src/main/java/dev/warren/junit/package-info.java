/** Starts Warren for a JUnit 5 test class: see {@link dev.warren.junit.WithWarren}. */
@NullMarked
package dev.warren.junit;

import org.jspecify.annotations.NullMarked;
