/** Publishing, fetching, browsing and moving messages over HTTP. */
@NullMarked
package dev.warren.management.messages;

import org.jspecify.annotations.NullMarked;
