"""The trained evidence for a topic shift at each sentence."""
