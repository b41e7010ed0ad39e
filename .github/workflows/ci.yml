name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - run: make lint
      - run: make test
      - run: .venv/bin/neuronlab build
      # The bundle and the solved notebook beside each handout hold secrets: never widen this path.
      - uses: actions/upload-artifact@v7
        with:
          name: student-zips
          path: dist/*/student.zip
          if-no-files-found: error
