"""Addressee identification and agreement tagging (Galley et al. 2004)."""
