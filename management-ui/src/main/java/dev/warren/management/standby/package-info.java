/** The API of a site's role: primary or standby. */
@NullMarked
package dev.warren.management.standby;

import org.jspecify.annotations.NullMarked;
