/** {@code warren migrate}, which moves a RabbitMQ's definitions and messages to Warren. */
@NullMarked
package dev.warren.cli.migrate;

import org.jspecify.annotations.NullMarked;
