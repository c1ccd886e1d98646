/** Definitions in RabbitMQ's JSON: export, and checking and planning an import. */
@NullMarked
package dev.warren.management.definitions;

import org.jspecify.annotations.NullMarked;
