"""The addressee rankers and agreement taggers, their optimisers and their packaged weights."""
