/** How a route is declared, guarded and answered. */
@NullMarked
package dev.warren.management.http;

import org.jspecify.annotations.NullMarked;
