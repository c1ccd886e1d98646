/** {@code warren migrate}, with a second Warren in the place of RabbitMQ. */
@NullMarked
package dev.warren.tests.migration;

import org.jspecify.annotations.NullMarked;
