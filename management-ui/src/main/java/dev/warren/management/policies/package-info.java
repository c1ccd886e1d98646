/** Policies, parameters and limits. */
@NullMarked
package dev.warren.management.policies;

import org.jspecify.annotations.NullMarked;
