"""Find each student's upload, and read the notebook in it, within limits."""
