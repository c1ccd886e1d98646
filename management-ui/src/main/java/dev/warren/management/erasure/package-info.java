/** The API for erasures and their receipts. */
@NullMarked
package dev.warren.management.erasure;

import org.jspecify.annotations.NullMarked;
