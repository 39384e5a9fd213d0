"""The read-only web explorer that `lucenepy serve` runs. It requires the `serve` extra."""
