import pandas as pd
import pytest

import sits
from sits.core.errors import InputError
from sits.corpus.settings import PrepareSettings

# Invented and model-written: two turns in each language, and a word that must be kept.
SAMPLE_TEXTS = {
    "en": (
        "I think that we have to talk about the budget, because the town has no money for schools.",
        "But the new bridge over the river is more important for the farmers than all of that.",
        "budget",
    ),
    "de": (
        "Ich denke, dass wir über den Haushalt reden müssen, weil die Stadt kein Geld hat.",
        "Aber die neue Brücke über den Fluss ist für die Bauern wichtiger als das alles.",
        "brücke",
    ),
    "nl": (
        "Ik denk dat we over de begroting moeten praten, want de stad heeft geen geld meer.",
        "Maar de nieuwe brug over de rivier is voor de boeren belangrijker dan dat alles.",
        "begroting",
    ),
    "fr": (
        "Je pense que nous devons parler du budget, car la ville n'a pas d'argent pour les écoles.",
        "Mais le nouveau pont sur la rivière est plus important pour les paysans que tout cela.",
        "argent",
    ),
    "es": (
        "Creo que tenemos que hablar del presupuesto, porque la ciudad no tiene más dinero.",
        "Pero el nuevo puente sobre el río es más importante para los campesinos que todo eso.",
        "río",
    ),
    "ru": (
        "Я думаю, что нам надо говорить о бюджете, потому что у города нет денег на школы.",
        "Но новый мост через реку для крестьян гораздо важнее, чем всё это.",
        "мост",
    ),
    "hi": (
        "मुझे लगता है कि हमें बजट पर बात करनी चाहिए, क्योंकि शहर के पास स्कूलों के लिए पैसा नहीं है।",
        "लेकिन नदी पर नया पुल किसानों के लिए इस सब से ज़्यादा ज़रूरी है।",
        "किसानों",
    ),
    "ar": (
        "أعتقد أن علينا أن نتحدث عن الميزانية، لأن المدينة ليس لديها مال من أجل المدارس.",
        "لكن الجسر الجديد على النهر أهم من كل ذلك عند المزارعين في هذه القرية.",
        "الميزانية",
    ),
    "zh": (
        "我认为我们应该讨论预算，因为这个城市没有钱给学校了。",
        "但是河上的新桥对农民来说比那些都重要。",
        "预算",
    ),
    "ja": (
        "市には学校のためのお金がないので、予算について話すべきだと思います。",
        "しかし、川の新しい橋のほうが農家にとってはもっと重要です。",
        "予算",
    ),
    "ko": (
        "시에 학교를 위한 돈이 없기 때문에 우리는 예산 이야기를 해야 한다고 생각합니다.",
        "하지만 강 위의 새 다리가 농민들에게는 그 모든 것보다 더 중요합니다.",
        "예산",
    ),
    "th": (
        "ผมคิดว่าเราต้องพูดเรื่องงบประมาณ เพราะเมืองไม่มีเงินให้โรงเรียน",
        "แต่สะพานใหม่ข้ามแม่น้ำสำคัญกว่าสำหรับชาวนา",
        "งบ",
    ),
}


def build_turns(language, repeats=2):
    text = SAMPLE_TEXTS[language][:2] * repeats
    return pd.DataFrame({"conversation": language, "speaker": ["A", "B"] * repeats, "text": text})


@pytest.mark.parametrize("language", SAMPLE_TEXTS)
def test_prepare_accepts_configured_language(language):
    corpus = sits.prepare(build_turns(language), language=language, min_tokens=2)
    assert SAMPLE_TEXTS[language][2] in corpus.vocabulary
    assert corpus.turns["modelled"].all()
    assert corpus.notes == []


@pytest.mark.parametrize("language", [code for code in SAMPLE_TEXTS if code != "en"])
def test_prepare_rejects_and_names_other_language(language):
    remedy = "its code" if language in ("ko", "th") else f"'{language}'"
    with pytest.raises(InputError, match=f"set to English. Set language to {remedy}"):
        sits.prepare(build_turns(language))


def test_prepare_rejects_english_configured_as_german():
    with pytest.raises(InputError, match="seems to be English"):
        sits.prepare(build_turns("en"), language="German")


def test_prepare_warns_about_one_foreign_conversation():
    corpus = sits.prepare(pd.concat([build_turns("en", 20), build_turns("es")]), min_tokens=2)
    assert "'es' may be Spanish" in corpus.notes[0]


def test_language_other_disables_stop_list_and_detection():
    corpus = sits.prepare(build_turns("de"), language="other", stop_words=["die"])
    assert "aber" in corpus.vocabulary
    assert "die" not in corpus.vocabulary


@pytest.mark.parametrize(("name", "code"), [("pt_BR", "pt"), ("French", "fr"), (False, "no")])
def test_settings_normalise_language_names(name, code):
    assert PrepareSettings(language=name).language == code
