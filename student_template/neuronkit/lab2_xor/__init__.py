"""Lab 2: linear separability, XOR and hidden layers."""
