"""The program that Gradescope runs: read one upload, grade it, and write `results.json`."""
