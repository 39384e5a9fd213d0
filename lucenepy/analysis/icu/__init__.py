"""What the ICU components share: normalization, Unicode sets and word segmentation."""
