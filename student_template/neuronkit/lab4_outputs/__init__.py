"""Lab 4: checks, figures and variants for the output layer, the loss and the hidden layers."""
