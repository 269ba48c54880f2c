"""Speaker identity: name parsing, automatic merges and the speaker sheet's overrides."""

from sits.transcripts.speakers.names import NO_AUTHOR

__all__ = ["NO_AUTHOR"]
