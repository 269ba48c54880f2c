"""The segmentation models: token arrays to chains of posterior draws."""
