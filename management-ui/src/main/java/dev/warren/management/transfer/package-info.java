/** The routes that export and import definitions. */
@NullMarked
package dev.warren.management.transfer;

import org.jspecify.annotations.NullMarked;
