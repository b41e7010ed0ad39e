"""The parts of `stock_tests`: `plan` runs in the judge, and `probes` beside the notebook."""
