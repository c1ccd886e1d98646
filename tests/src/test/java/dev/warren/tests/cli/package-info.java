@NullMarked
package dev.warren.tests.cli;

import org.jspecify.annotations.NullMarked;
