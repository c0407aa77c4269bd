"""What docs/regressions.md measures."""
