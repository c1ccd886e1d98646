/** Users, permissions and limits. */
@NullMarked
package dev.warren.tests.access;

import org.jspecify.annotations.NullMarked;
