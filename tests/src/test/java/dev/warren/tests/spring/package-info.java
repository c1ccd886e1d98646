/** Spring AMQP, unchanged. */
package dev.warren.tests.spring;
