"""The trusted side: drive a runner, run the tests against it, and produce a result."""
