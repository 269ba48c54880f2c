"""Errors, the settings base class, package paths and the version."""
