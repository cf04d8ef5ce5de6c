# Builds the Python package's wheels, and tries each on its own platform. One wheel serves Python 3.10 and later.
# They are kept as artifacts of the run.
name: Wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --manifest-path crates/python/Cargo.toml --out wheels
          # In a container with an old glibc, so that the wheel runs on any current Linux.
          manylinux: auto
          rust-toolchain: stable
      - run: python -m pip install --no-index --find-links wheels flopsheet
      - run: flopsheet plan --model llama-3.1-8b --lengths chat --capacity 16k --ranks 8 --batch 256
      - run: python crates/python/tests/installed.py
      - uses: actions/upload-artifact@v7
        with:
          name: wheel-${{ matrix.os }}
          path: wheels
