"""Each use case, written once. The commands and the web app call these."""
