"""The untrusted side: confine a process, run a notebook in it, and answer requests."""
