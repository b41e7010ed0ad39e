"""`neuronlab upgrade`: merge the installed release into a course."""
