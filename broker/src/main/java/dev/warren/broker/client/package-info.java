/** The client API that every protocol uses: sessions and channels. */
@NullMarked
package dev.warren.broker.client;

import org.jspecify.annotations.NullMarked;
