"""Text decoding, atomic writes and versioned array files."""
