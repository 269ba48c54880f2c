"""Subgroup detection: a signed block model, and the method of Dasigi et al. (2012)."""
