name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        # The oldest Node that is supported, and the defaults of the newest hosted runners.
        include:
          - { node: "20", python: "3.11", java: "17" }
          - { node: "24", python: "3.14", java: "25" }
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: ${{ matrix.node }}
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: ${{ matrix.java }}
      - name: Allow the sandbox its user namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/test
        env:
          FIXTRIAL_TEST_LONG: "1"
