name: Test and build

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # tests/releases installs earlier commits
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: python scripts/test.py -rs
      - run: python scripts/test.py -m slow -rs tests/session tests/processes
      - run: python scripts/test.py tests/releases -n 0
        if: runner.os == 'Linux'

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, file: selbu-p2p }
          - { os: macos-latest, file: selbu-p2p }
          - { os: windows-latest, file: selbu-p2p.exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: python scripts/make_app.py dist
        if: runner.os != 'Linux'
      # A Linux file needs a glibc as new as its builder's, and the runners' is too new for Ubuntu 22.04.
      - run: >
          docker run --rm -v "$PWD:/source:ro" -v "$PWD/dist:/dist" almalinux:9 sh -c
          'dnf install -y binutils python3.12 && cp -r /source /build && python3.12 /build/scripts/make_app.py /dist'
        if: runner.os == 'Linux'
      - run: python scripts/test.py tests/app -n 0 -rs
        env:
          SELBU_APP: dist/${{ matrix.file }}
      - uses: actions/upload-artifact@v7
        with:
          name: selbu-p2p-${{ runner.os }}-${{ runner.arch }}
          path: dist/${{ matrix.file }}
          if-no-files-found: error
