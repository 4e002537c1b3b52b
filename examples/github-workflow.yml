# Says what a pull request fixes and what it breaks, and certifies its controller in shards. Copy this to
# .github/workflows/conformance.yml, then:
#  1. Commit a config, as `sandbox-conformance init` writes it.
#  2. Fit `env` and the two steps that build to your repository.
#  3. Keep the jobs `review` and `comment`, or `build`, `shard` and `merge`, or all.
# It needs no secret, no repository variable and no right to write, since a fork's pull request gets none.
name: Conformance

on: pull_request

permissions:
  contents: read

env:
  # The suite's git URL, with the tag or commit to use.
  SUITE: git+https://example.com/sandbox-conformance@TAG
  # Its paths are relative to itself, so each side gets its own binary and CRDs.
  CONFIG: kubernetes/sandbox-conformance.yaml
  # Such as: --feature core --feature rebind
  REVIEW_OPTIONS: ""
  RUN_OPTIONS: ""

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          path: head
          fetch-depth: 2
          persist-credentials: false

      # Head is the pull request merged into its target, so the first parent differs from it by that pull
      # request alone. The event's base.sha may be older, and would blame it for what was merged since.
      - name: Check out the base
        run: |
          git -C head worktree add --detach ../base HEAD^1
          # The pull request that adds the config has none in its base.
          [ -f "base/$CONFIG" ] || cp "head/$CONFIG" "base/$CONFIG"

      - uses: actions/setup-go@v6
        with:
          go-version-file: head/kubernetes/go.mod
          cache-dependency-path: "*/kubernetes/go.sum"
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install the suite
        run: python -m pip install "$SUITE"

      - name: Build both controllers
        run: |
          for side in base head; do
            go build -C "$side/kubernetes" -o bin/controller ./cmd/controller
          done

      - name: Review
        run: |
          read -ra options <<< "$REVIEW_OPTIONS"
          sandbox-conformance review "base/$CONFIG" "head/$CONFIG" "${options[@]}"

      - name: Write the job summary
        if: ${{ !cancelled() && hashFiles('conformance-review/comment.md') != '' }}
        run: cat conformance-review/comment.md >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: conformance-review
          path: conformance-review

  # A job of its own, so that the right to write never meets the pull request's code. A fork's pull request
  # has the same text in its job summary.
  comment:
    needs: review
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: conformance-review
      - name: Comment on the pull request
        env:
          GH_TOKEN: ${{ github.token }}
          URL: ${{ github.event.pull_request.html_url }}
        run: gh pr comment "$URL" --body-file comment.md

  # Once, since `merge` refuses shards of different binaries.
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: kubernetes/go.mod
          cache-dependency-path: kubernetes/go.sum
      - name: Build the controller
        run: go build -C kubernetes -o bin/controller ./cmd/controller
      - uses: actions/upload-artifact@v4
        with:
          name: controller
          path: kubernetes/bin/controller
          overwrite: true

  shard:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: controller
          path: kubernetes/bin
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the suite
        run: python -m pip install "$SUITE"

      # The verdict is left to `merge`, so only bad usage or input, which is exit code 2, fails this job.
      - name: Run the shard
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          chmod +x kubernetes/bin/controller # an artifact keeps no permissions
          read -ra options <<< "$RUN_OPTIONS"
          sandbox-conformance run --config "$CONFIG" "${options[@]}" \
            --shard "$SHARD/$SHARDS" --out "shards/shard-$SHARD" || [ $? -ne 2 ]

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shards/shard-${{ matrix.shard }}
          overwrite: true

  # Make this the required check. It runs after a failure too, since GitHub takes a skipped job for a pass.
  merge:
    needs: shard
    if: ${{ always() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          path: shards
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the suite
        run: python -m pip install "$SUITE"

      - name: Merge the shards
        run: sandbox-conformance merge shards/* --out conformance-report

      - name: Write the job summary
        if: ${{ !cancelled() && hashFiles('conformance-report/summary.md') != '' }}
        run: cat conformance-report/summary.md >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: conformance-report
          path: conformance-report
          overwrite: true
