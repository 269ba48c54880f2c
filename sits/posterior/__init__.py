"""Posterior summaries of the chains: estimates, boundaries and diagnostics."""
