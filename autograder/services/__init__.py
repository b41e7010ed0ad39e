"""Grade a class, or one Gradescope upload."""
