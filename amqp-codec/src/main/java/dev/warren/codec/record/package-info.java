/** Java records as field tables, for stored data and for messages between nodes. */
@NullMarked
package dev.warren.codec.record;

import org.jspecify.annotations.NullMarked;
