"""Settings of the transcript reader."""

import codecs
from pathlib import Path
from typing import Literal

from pydantic import field_validator

from sits.core.settings import Settings

Column = Literal["conversation", "speaker", "text", "start", "end", "id", "reply_to"]


class ReadSettings(Settings):
    speakers: Path | None = None  # the speaker sheet
    columns: dict[Column, str] = {}  # noqa: RUF012 (pydantic copies it); "" for "there is none"
    exclude: tuple[str, ...] = ()  # patterns of file or directory names to skip
    encoding: str | None = None
    direct_messages: bool = False  # also read the private messages of a Zoom or Slack chat
    split_at_breaks: bool = False  # a new conversation after each commercial break
    merge_names: bool = True  # automatic merges; the sheet applies either way
    merge_audience: bool = True  # anonymous voices become "Audience"
    # Is one label in two conversations one person? "auto": yes, except labels like `Speaker 1`.
    shared_names: Literal["auto", "always", "never"] = "auto"
    labels: tuple[str, ...] = ()  # always a speaker's label before a colon
    not_labels: tuple[str, ...] = ()  # never one

    @field_validator("encoding")
    @classmethod
    def _validate_encoding(cls, encoding: str | None) -> str | None:
        try:
            return encoding and codecs.lookup(encoding).name
        except LookupError as error:
            raise ValueError(f"unknown encoding '{encoding}'; try utf-8 or cp1251") from error
