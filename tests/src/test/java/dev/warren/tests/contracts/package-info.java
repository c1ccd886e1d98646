/** Contracts, as publishers, links and operators meet them. */
@NullMarked
package dev.warren.tests.contracts;

import org.jspecify.annotations.NullMarked;
