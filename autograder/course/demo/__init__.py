"""The generated classes that `neuronlab demo` grades."""
