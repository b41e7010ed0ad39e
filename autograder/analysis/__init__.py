"""Class-wide analysis of answers: groups of like answers, and similar submissions."""
