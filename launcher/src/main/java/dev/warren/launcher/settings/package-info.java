/** Reads files in rabbitmq.conf syntax into {@link dev.warren.launcher.settings.Settings}. */
@NullMarked
package dev.warren.launcher.settings;

import org.jspecify.annotations.NullMarked;
