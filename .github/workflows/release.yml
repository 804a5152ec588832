# Builds the four wheels and keeps them with the run. It publishes nothing.
name: release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read
jobs:
  wheels:
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        cuda: [cu12, cu13]
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: scripts/build-wheels ${{ matrix.cuda }}
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ matrix.cuda }}
          path: dist/*.whl
          if-no-files-found: error
