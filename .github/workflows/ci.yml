name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          # .ci/run has pip clone this checkout.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"

      # There is no step for Go: where the runner's is too old to build KWOK, `setup` fetches a newer one.
      - name: Keep the real control plane's programs between runs
        uses: actions/cache@v4
        with:
          path: ~/.cache/sandbox-conformance
          key: control-plane-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('sandbox_conformance/cluster/binaries.py') }}

      # Ubuntu restricts them from 24.04 on. Some failover scenarios need them, and so does Chromium's sandbox.
      - name: Allow unprivileged user namespaces
        run: sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0

      # Without one, .ci/install-test-tools would call apt-get, which needs root. The tests can drive Chrome too.
      - name: Put a chromium on PATH
        run: command -v chromium || sudo ln -s "$(command -v google-chrome)" /usr/local/bin/chromium

      - run: .ci/run
