"""Lab 6: gradient descent, backpropagation and a small autograd."""
