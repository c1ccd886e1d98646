/** The HTTP API's changes to the topology, and its guards. */
@NullMarked
package dev.warren.tests.api;

import org.jspecify.annotations.NullMarked;
