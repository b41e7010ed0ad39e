"""The stored submissions, results and decisions of one lab."""
