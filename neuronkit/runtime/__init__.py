"""Code that the notebook and the grader share: RPC, serialization, cell execution, test cases."""
