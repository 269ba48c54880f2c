"""The languages that have a stop list, by ISO 639-1 code."""

OTHER_LANGUAGE = "other"  # Any other language, or several: no stop list, stemmer or language check

LANGUAGE_NAMES = dict(
    entry.split(":")
    for entry in """
    af:Afrikaans ar:Arabic bg:Bulgarian bn:Bengali br:Breton ca:Catalan cs:Czech da:Danish de:German
    el:Greek en:English eo:Esperanto es:Spanish et:Estonian eu:Basque fa:Persian fi:Finnish
    fr:French ga:Irish gl:Galician gu:Gujarati ha:Hausa he:Hebrew hi:Hindi hr:Croatian hu:Hungarian
    hy:Armenian id:Indonesian it:Italian ja:Japanese ko:Korean ku:Sorani la:Latin lt:Lithuanian
    lv:Latvian mr:Marathi ms:Malay nl:Dutch no:Norwegian pl:Polish pt:Portuguese ro:Romanian
    ru:Russian sk:Slovak sl:Slovenian so:Somali st:Sesotho sv:Swedish sw:Swahili th:Thai tl:Tagalog
    tr:Turkish uk:Ukrainian ur:Urdu vi:Vietnamese yo:Yoruba zh:Chinese zu:Zulu
    """.split()  # noqa: SIM905
)


def parse_language_code(language: str) -> str:
    """Return the ISO 639-1 code for a name such as "de", "de-AT" or "German"."""
    normalised = language.strip().lower().replace("_", "-").partition("-")[0]
    code = {name.lower(): code for code, name in LANGUAGE_NAMES.items()}.get(normalised, normalised)
    if code not in LANGUAGE_NAMES and code != OTHER_LANGUAGE:
        raise ValueError(
            f"there is no stop list for '{language}'. Use one of {', '.join(LANGUAGE_NAMES)}; "
            f"or '{OTHER_LANGUAGE}', with your own stop_words"
        )
    return code
