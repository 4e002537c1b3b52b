# Says what a pull request fixes and what it breaks. Copy this to .github/workflows/conformance.yml, then:
#  1. Set the repository variable SANDBOX_CONFORMANCE_URL to the suite's git URL, as https://HOST/PATH@TAG.
#  2. Fit `env` and the step "Build both controllers" to your repository.
name: Conformance

on:
  pull_request:
  workflow_dispatch:
    inputs:
      base:
        description: The branch, tag or commit to compare with
        default: main
      suite-url:
        description: The suite's git URL, in place of the repository variable

permissions:
  contents: read

env:
  API: opensandbox
  # Both paths are relative to a checkout, so each controller gets its own CRDs.
  BINARY: kubernetes/bin/controller
  CRDS: kubernetes/config/crd/bases
  # Many copies run at once, so every listener is off.
  CONTROLLER_FLAGS: --kubeconfig={kubeconfig} --health-probe-bind-address=0 --metrics-bind-address=0
  # A scenario whose repetitions disagree is left out of the comparison.
  RUN_OPTIONS: --repeat=2

jobs:
  compare:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha || inputs.base }}
          path: base
          persist-credentials: false
      - uses: actions/checkout@v5
        with:
          path: head
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: head/kubernetes/go.mod
          cache-dependency-path: "*/kubernetes/go.sum"
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install the suite
        env:
          SUITE_URL: ${{ inputs.suite-url || vars.SANDBOX_CONFORMANCE_URL }}
        run: python -m pip install "git+${SUITE_URL:?set the variable SANDBOX_CONFORMANCE_URL}"

      - name: Build both controllers
        run: |
          for side in base head; do
            go build -C "$side/kubernetes" -o "$PWD/$side/$BINARY" ./cmd/controller
          done

      - name: Run the scenarios
        id: scenarios
        # Exit code 1 is left to the comparison. Any higher one means no judgement, and fails the job.
        run: |
          read -ra options <<< "$RUN_OPTIONS"
          unjudged=0
          for side in base head; do
            sandbox-conformance run --api "$API" --controller "./$side/$BINARY $CONTROLLER_FLAGS" \
              --crds "$side/$CRDS" --out "reports/$side" "${options[@]}" || [ $? -eq 1 ] || unjudged=1
          done
          exit "$unjudged"

      - name: Compare
        if: ${{ !cancelled() && steps.scenarios.outcome != 'skipped' }}
        run: |
          sandbox-conformance compare reports/base/report.json reports/head/report.json \
            --format markdown >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: conformance-reports
          path: reports
