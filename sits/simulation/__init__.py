"""Synthetic data with a known ground truth."""
