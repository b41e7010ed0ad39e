"""Prepare the training, validation and hidden photos of lab 5 at build time."""
