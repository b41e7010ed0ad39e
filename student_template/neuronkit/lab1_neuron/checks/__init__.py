"""Checks that the public and hidden cases of lab 1 share."""
