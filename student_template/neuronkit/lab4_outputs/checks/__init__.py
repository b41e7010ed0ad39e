"""Checks that the public and hidden cases of lab 4 share."""
