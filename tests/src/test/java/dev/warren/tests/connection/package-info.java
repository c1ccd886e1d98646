/** Opening, keeping and closing connections and channels. */
@NullMarked
package dev.warren.tests.connection;

import org.jspecify.annotations.NullMarked;
