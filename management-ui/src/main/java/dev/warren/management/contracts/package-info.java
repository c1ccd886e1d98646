/** Contracts in the management API. */
@NullMarked
package dev.warren.management.contracts;

import org.jspecify.annotations.NullMarked;
