/** Users and their permissions. */
@NullMarked
package dev.warren.management.users;

import org.jspecify.annotations.NullMarked;
