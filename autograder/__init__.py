"""Build and grade the neuronlab course."""
