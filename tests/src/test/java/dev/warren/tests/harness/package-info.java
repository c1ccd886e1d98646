/** Starts brokers and talks to them, knowing only what a user would. */
@NullMarked
package dev.warren.tests.harness;

import org.jspecify.annotations.NullMarked;
