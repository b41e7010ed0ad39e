"""The checks that lab 3's public and hidden test cases share."""
