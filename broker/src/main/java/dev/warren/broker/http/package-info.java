/** How a message looks over HTTP, to REST's consumers and to webhooks alike. */
@NullMarked
package dev.warren.broker.http;

import org.jspecify.annotations.NullMarked;
