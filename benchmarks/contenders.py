"""The settings modules of what the product is measured against."""

BASELINE = "benchmarks.baseline.settings"
BARE = "benchmarks.bare.settings"
