"""The checks that lab 2's public and hidden test cases share."""
