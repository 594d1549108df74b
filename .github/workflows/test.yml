name: test
on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - if: runner.os == 'Linux'
        # Codex's sandbox needs user namespaces, which Ubuntu restricts.
        run: |
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          .ci/run
      - if: runner.os == 'macOS'
        run: |
          brew install bash tmux fish coreutils
          tests/run -race
