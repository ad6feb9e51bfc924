name: Release binaries

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: 1.95.0

defaults:
  run:
    shell: bash

jobs:
  package:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        # The older Ubuntu, because a program needs the C library that it was built with, or a newer one.
        system: [ubuntu-22.04, macos-15, windows-2025]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/package
      - run: scripts/check-main-job "$PWD/target/release/axref"
      # The files stay with this run. Publishing them is a step that a person takes.
      - uses: actions/upload-artifact@v4
        with:
          name: axref-${{ matrix.system }}
          path: target/dist/
          if-no-files-found: error
