"""Lab 5: the photos, the tools for training on them, the checks and the figures."""
