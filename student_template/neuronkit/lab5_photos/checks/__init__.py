"""The comparisons and hints that the public and hidden cases of lab 5 share.

Each function takes its expected values as arguments, so the handout holds no working answer. Each
hint is fixed text that states what was observed, so it is safe for a hidden case.
"""
