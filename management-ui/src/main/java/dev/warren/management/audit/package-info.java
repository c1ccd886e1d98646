/** The audit log of who changed what. */
@NullMarked
package dev.warren.management.audit;

import org.jspecify.annotations.NullMarked;
