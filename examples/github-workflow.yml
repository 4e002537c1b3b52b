# Says what a pull request fixes and what it breaks. Copy this to .github/workflows/conformance.yml, then:
#  1. Commit a config, as `sandbox-conformance init` writes it.
#  2. Fit `env` and the step "Build both controllers" to your repository.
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
