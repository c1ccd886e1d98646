/** Converts the data of a member from format version 1, whose groups kept their logs in Ratis. */
@NullMarked
package dev.warren.cluster.upgrade;

import org.jspecify.annotations.NullMarked;
