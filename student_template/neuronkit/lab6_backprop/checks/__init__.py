"""The comparisons that public and hidden cases share. They hold no expected hidden value."""
