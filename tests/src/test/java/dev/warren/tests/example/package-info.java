/** The examples, run as a user runs them. */
package dev.warren.tests.example;
