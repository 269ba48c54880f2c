"""Covariates, per-conversation tendencies, and regressions over the draws."""
