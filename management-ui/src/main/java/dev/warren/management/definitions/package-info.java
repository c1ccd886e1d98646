/** Importing and exporting definitions. */
@NullMarked
package dev.warren.management.definitions;

import org.jspecify.annotations.NullMarked;
