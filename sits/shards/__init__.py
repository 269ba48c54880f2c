"""One analysis of a corpus whose conversations are fitted in separate shards."""
