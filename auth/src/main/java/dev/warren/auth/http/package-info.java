/** The backend that asks a web service. */
@NullMarked
package dev.warren.auth.http;

import org.jspecify.annotations.NullMarked;
