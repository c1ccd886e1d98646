/** Policies and operator policies. */
@NullMarked
package dev.warren.tests.policies;

import org.jspecify.annotations.NullMarked;
