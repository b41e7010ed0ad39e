"""Hidden inputs and expected results for lab 5."""
