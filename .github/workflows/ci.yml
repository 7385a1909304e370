name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Restore the standard benchmark's data
        id: cache
        uses: actions/cache/restore@v4
        with:
          path: data
          key: standard-${{ hashFiles('datasets/procbench_datasets/fetch/manifests/*.csv') }}
      - name: Install
        run: make .venv/.has-dev
      # With a restored cache, this only checks the files' checksums.
      - name: Fetch the standard benchmark's data
        run: .venv/bin/procbench data fetch standard --data data --yes
      # Saved now, so that a failing test doesn't cost the next run a download.
      - name: Save the data
        if: steps.cache.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: data
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - run: bash .ci/run
        env:
          PROCBENCH_TEST_DATA: data

  # Some libraries' newest releases install only on a newer Python.
  newest-python:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: make test

  lowest-versions:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: bash .ci/lowest -n auto --dist worksteal
