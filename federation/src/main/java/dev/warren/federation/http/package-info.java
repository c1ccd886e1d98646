/** A message as HTTP headers, for webhooks and REST messaging. */
@NullMarked
package dev.warren.federation.http;

import org.jspecify.annotations.NullMarked;
