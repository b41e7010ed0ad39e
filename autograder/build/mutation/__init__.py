"""Mutation testing: find small changes to right answers that the tests do not notice."""
