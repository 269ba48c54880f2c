"""Influence scores from topic shifts, their uptake, agreement received and share of talk."""
