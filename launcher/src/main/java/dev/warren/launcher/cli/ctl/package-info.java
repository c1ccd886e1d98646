/** {@code warren ctl}: the commands of rabbitmqctl, with its flags, output and exit codes. */
@NullMarked
package dev.warren.launcher.cli.ctl;

import org.jspecify.annotations.NullMarked;
