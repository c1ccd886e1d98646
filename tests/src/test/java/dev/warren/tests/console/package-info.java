/** The console, driven in headless Chromium. */
@NullMarked
package dev.warren.tests.console;

import org.jspecify.annotations.NullMarked;
