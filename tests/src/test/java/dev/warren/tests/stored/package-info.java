/** Data directories of earlier versions, backups, and salvage. */
@NullMarked
package dev.warren.tests.stored;

import org.jspecify.annotations.NullMarked;
