"""The review app: a local web app on the gradebooks of one term."""
