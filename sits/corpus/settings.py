"""The settings that control tokenisation and filtering."""

from pathlib import Path
from typing import Any, Self

import Stemmer
from pydantic import Field, field_validator, model_validator

from sits.core.settings import Settings
from sits.corpus.languages import parse_language_code
from sits.io.text import decode_text, read_bytes


class PrepareSettings(Settings):
    """Language, stop lists and frequency thresholds for `prepare_corpus`."""

    language: str = "en"
    stop_words: tuple[str, ...] = ()  # Excluded in addition to the language's stop list
    default_stop_words: bool = True  # False: `stop_words` replaces the language's list
    keep_words: tuple[str, ...] = ()  # Kept even if a stop list contains them
    stem: bool = False
    min_count: int = Field(default=1, ge=1)  # Words with a lower corpus frequency are excluded
    min_tokens: int = Field(default=5, ge=1)  # Turns with fewer kept words are not modelled
    shift_model: Path | None = None  # A file from `sits train`; None: the packaged model
    encoder: Path | str | None = None  # The source of word vectors: a directory or a hub name

    @field_validator("encoder")
    @classmethod
    def _detect_directory(cls, value: Path | str | None) -> Path | str | None:
        return value and (path if (path := Path(value).expanduser()).is_dir() else str(value))

    @field_validator("language", mode="before")
    @classmethod
    def _normalise_language(cls, language: Any) -> str:
        # YAML reads Norwegian's bare `no` as false.
        return parse_language_code("no" if language is False else str(language))

    @field_validator("stop_words", "keep_words", mode="before")
    @classmethod
    def _read_word_file(cls, words: Any) -> Any:
        """Replace a file path with its words, so that the settings change when the file does."""
        if not isinstance(words, str | Path):
            return words
        path = Path(words).expanduser()
        if not path.is_file():
            raise ValueError(f"there is no file {path}. Give a list of words, or a file of them")
        return decode_text(path, read_bytes(path))[0].split()

    @field_validator("stop_words", "keep_words")
    @classmethod
    def _sort_words(cls, words: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(sorted(set(words)))

    @model_validator(mode="after")
    def _check_stemmer(self) -> Self:
        if self.stem:
            try:
                Stemmer.Stemmer(self.language)
            except KeyError:
                raise ValueError(
                    f"there is no stemmer for language '{self.language}': set stem to false"
                ) from None
        return self
