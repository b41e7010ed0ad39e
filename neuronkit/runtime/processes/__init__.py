"""Emulate child processes inside a runner, which is not allowed to start real ones.

An emulated process has its own copy of its arguments, of the notebook's globals and of the random
generators (`memory`). One process runs at a time, until it waits (`scheduler`), so the result does
not depend on the machine's load.
"""
