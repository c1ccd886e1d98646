package dev.warren.tests.spring;
