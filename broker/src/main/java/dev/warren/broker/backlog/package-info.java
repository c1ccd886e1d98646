/** Browsing, moving, replaying and erasing messages without consuming them. */
@NullMarked
package dev.warren.broker.backlog;

import org.jspecify.annotations.NullMarked;
