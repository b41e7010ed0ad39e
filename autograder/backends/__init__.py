"""Where the grading service runs: natively, in a container, or on Dask workers."""
