"""Cue phrase and polarity lexicons, all model-written.

They replace those that Galley et al. cite: Hirschberg and Litman's cue phrases, Cohen's
tokens of agreement, and Hatzivassiloglou and McKeown's polar adjectives.
"""


def _parse_phrases(text: str) -> tuple[str, ...]:
    return tuple(phrase.replace("_", " ") for phrase in text.split())


DISCOURSE = _parse_phrases("""
    actually also although and anyway basically because but essentially except finally first
    further generally however indeed instead like look maybe next no now oh okay or otherwise
    perhaps right say second see similarly since so still then therefore though unless well yes yet
    i_mean you_know i_think i_guess
""")
AGREEMENT = _parse_phrases("""
    yes yeah yep sure exactly absolutely definitely certainly precisely agreed of_course i_agree
    we_agree totally_agree completely_agree do_agree that's_right that's_true that's_correct
    that_is_right that_is_true that_is_correct you're_right you_are_right he's_right she's_right
    is_right absolutely_right exactly_right quite_right very_true good_point good_idea great_idea
    fair_enough makes_sense sounds_good me_too i_think_so well_said i_concur
""")
DISAGREEMENT = _parse_phrases("""
    no nope nah uhuh disagree nonsense ridiculous absurd incorrect untrue false wrong mistaken
    don't_agree not_agree can't_agree don't_think not_think don't_believe i_doubt not_true
    isn't_true not_right not_correct not_really not_necessarily not_exactly not_quite not_at_all
    not_the_case not_what that's_not that_is_not it's_not absolutely_not of_course_not
    certainly_not yeah_but yes_but well_but on_the_contrary never_said didn't_say bad_idea
""")
NEGATION = _parse_phrases("""
    no not never nothing nobody none don't doesn't didn't isn't aren't wasn't weren't can't cannot
    couldn't won't wouldn't shouldn't haven't hasn't
""")
POSITIVE = _parse_phrases("""
    amazing beautiful best better brilliant clear clever cool correct easy excellent fair fantastic
    fine good great happy helpful important interesting neat nice perfect reasonable sensible
    simple smart true useful wonderful
""")
NEGATIVE = _parse_phrases("""
    absurd awful bad confusing dangerous difficult expensive false hard horrible impossible odd
    poor ridiculous silly strange stupid terrible tricky ugly unclear unfair unlikely useless weird
    worse worst wrong
""")
PHRASES = tuple(dict.fromkeys(DISCOURSE + AGREEMENT + DISAGREEMENT))
