"""Lab 1: checks and figures for neurons, activation functions and layers."""
