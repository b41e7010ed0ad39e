"""A course directory: its configuration, paths, seed and generated sample submissions."""
