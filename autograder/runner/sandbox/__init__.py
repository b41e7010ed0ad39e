"""Process confinement, and the self-test that verifies it at start-up."""
