"""`make bench`: the figures of docs/performance.md. They need Linux, and an otherwise idle machine."""
