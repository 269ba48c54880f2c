"""Metrics, baselines, bootstrap intervals and validation against users' labels."""
