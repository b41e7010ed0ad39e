"""The scripts that set up and start the grader, on Gradescope and in a local container."""
