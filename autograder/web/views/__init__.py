"""The app's pages and forms, a blueprint for each."""
