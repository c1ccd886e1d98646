/** The applications around two Warren sites. {@link dev.warren.example.Story} comes first. */
@NullMarked
package dev.warren.example;

import org.jspecify.annotations.NullMarked;
