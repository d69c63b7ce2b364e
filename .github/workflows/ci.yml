name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      - name: Allow the user namespace that one test makes
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Lint, and test with real servers
        if: runner.os == 'Linux'
        shell: bash -el {0}
        run: .ci/run
      - name: Test what needs no server
        if: runner.os != 'Linux'
        run: cargo test --workspace --exclude symbridge-e2e --locked --no-fail-fast

  archive:
    if: github.event_name == 'push'
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile minimal
      - if: runner.os != 'Windows'
        run: |
          ./install.sh --package dist
          ./install.sh --archive dist/*.tar.gz --prefix "$RUNNER_TEMP"
      - if: runner.os == 'Windows'
        shell: pwsh
        run: |
          ./install.ps1 -Package dist
          ./install.ps1 -Archive (Get-Item dist/*.tar.gz).FullName -Prefix $env:RUNNER_TEMP
      - uses: actions/upload-artifact@v4
        with:
          name: symbridge-${{ runner.os }}
          path: dist/*
          if-no-files-found: error
