"""Preprocessing: turns to flat token arrays."""
