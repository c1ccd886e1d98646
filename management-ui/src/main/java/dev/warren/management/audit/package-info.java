/** Who changed what. */
@NullMarked
package dev.warren.management.audit;

import org.jspecify.annotations.NullMarked;
