"""Render product photos from a seed, and add defects to any photos."""
