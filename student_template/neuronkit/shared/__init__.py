"""Code that several labs use. Every handout holds this package."""
