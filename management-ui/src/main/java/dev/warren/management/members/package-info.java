/** Adding, removing and draining nodes. */
@NullMarked
package dev.warren.management.members;

import org.jspecify.annotations.NullMarked;
