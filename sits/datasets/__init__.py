"""The public corpora: their pinned sources, loaders and labels."""
