@NullMarked
package dev.warren.tests.shovelfiles;

import org.jspecify.annotations.NullMarked;
