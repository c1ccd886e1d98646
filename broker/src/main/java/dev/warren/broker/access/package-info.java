/** Users, passwords and permissions. */
@NullMarked
package dev.warren.broker.access;

import org.jspecify.annotations.NullMarked;
