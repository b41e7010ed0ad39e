"""The checks that the public and hidden cases of lab 5 share.

Expected values are arguments, so the handout holds no working answer. Hints are fixed text.
"""

# For results of several float32 operations.
TENSOR_RTOL = 1e-3
TENSOR_ATOL = 1e-4
