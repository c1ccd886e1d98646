/** Importing and exporting definitions. */
@NullMarked
package dev.warren.tests.definitions;

import org.jspecify.annotations.NullMarked;
