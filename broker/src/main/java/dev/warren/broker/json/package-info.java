/** Reading JSON from outside, with errors that name the field. */
@NullMarked
package dev.warren.broker.json;

import org.jspecify.annotations.NullMarked;
