/** The trail of a record's key. */
package dev.warren.tests.trail;
