/** Shovels between real brokers, with and without faults. */
@NullMarked
package dev.warren.tests.shovels;

import org.jspecify.annotations.NullMarked;
