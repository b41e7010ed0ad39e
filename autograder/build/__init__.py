"""From a master to a handout, a solved notebook and a bundle, with the checks before release."""
