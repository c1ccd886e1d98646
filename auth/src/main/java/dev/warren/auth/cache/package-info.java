/** The backend that remembers the answers of another. */
@NullMarked
package dev.warren.auth.cache;

import org.jspecify.annotations.NullMarked;
