"""Files to utterances: format parsers and speaker identity."""
