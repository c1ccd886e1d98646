/** The load generator. */
package dev.warren.tests.bench;
