/** {@code warren ctl}, which stands in for rabbitmqctl. */
@NullMarked
package dev.warren.cli.ctl;

import org.jspecify.annotations.NullMarked;
