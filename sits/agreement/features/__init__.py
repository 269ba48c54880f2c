"""Feature extraction for the addressee rankers and the agreement taggers."""
