/** Publishing, consuming and subscribing over plain HTTP, for applications. */
@NullMarked
package dev.warren.management.rest;

import org.jspecify.annotations.NullMarked;
