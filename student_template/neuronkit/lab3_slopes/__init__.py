"""Lab 3: derivatives of activation functions, vanishing gradients and dying ReLU."""
