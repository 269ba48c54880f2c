from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import sits

SUBJECTS = {
    "en": {
        "Health": "hospital doctor nurse patient insurance medicine clinic surgery vaccine disease",
        "Defence": "army soldier missile navy troops weapon battle tank invasion artillery",
        "Farming": "farmer wheat cattle harvest tractor crop barn dairy fertilizer orchard",
    },
    "de": {
        "Health": "krankenhaus arzt pflege patient kasse medizin klinik impfung krankheit praxis",
        "Defence": "armee soldat rakete marine truppen waffe schlacht panzer angriff kaserne",
        "Farming": "bauer weizen rinder ernte traktor acker scheune milch dünger obst",
    },
}
FUNCTION_WORDS = {"en": "the and of", "de": "und die nicht"}
# Who opens each five-turn segment, and on which subject. Ada always moves to health.
SCRIPT = [("Bo", "Farming"), ("Ada", "Health"), ("Bo", "Defence"), ("Ada", "Health")]


@pytest.fixture(scope="session")
def make_posterior():
    """A factory of posteriors whose draws all equal the planted shifts of an invented corpus."""

    def build_posterior(language="en", conversation_count=6):
        rng = np.random.default_rng(0)
        rows = []
        for conversation in range(conversation_count):
            for segment, (opener, subject) in enumerate(SCRIPT, 1):
                other = "Bo" if opener == "Ada" else "Ada"
                for index in range(5):
                    words = rng.choice(SUBJECTS[language][subject].split(), 17)
                    text = " ".join([FUNCTION_WORDS[language], *words]) + "."
                    speaker = other if index % 2 else opener
                    rows.append((f"c{conversation}", speaker, text, subject, segment, index == 0))
        columns = ["conversation", "speaker", "text", "subject", "segment", "is_start"]
        planted = pd.DataFrame(rows, columns=columns)
        corpus = sits.prepare(planted[columns[:3]], language=language)
        turns = corpus.turns.assign(
            shift_probability=planted["is_start"].astype(float),
            shift_offset=0,
            segment=planted["segment"],
            subject=planted["subject"],
        )
        is_counted = (turns["turn"] > 1).to_numpy()
        shifts = np.tile(planted["is_start"].to_numpy() & is_counted, (4, 1))
        return SimpleNamespace(
            corpus=corpus, turns=turns, turn_shifts=shifts, is_counted=is_counted
        )

    return build_posterior
