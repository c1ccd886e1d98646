/** Erasing a key from a whole virtual host, on one node and in a cluster. */
package dev.warren.tests.erasure;
