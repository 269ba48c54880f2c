"""Each sampler's long-run frequencies against a posterior enumerated on a corpus of six tokens.

A state is (topics up to relabelling, shifts). The enumerations follow the generative processes one
token at a time, and share no formula with the kernels.
"""

from collections import Counter, defaultdict
from itertools import product

import numpy as np
import pytest
from scipy import sparse, stats

from sits.corpus.tokens import Tokens
from sits.samplers._kernels.exact_paths import ExactPaths
from sits.samplers._kernels.hmm import StickyHMM
from sits.samplers._kernels.joint_moves import JointMoves
from sits.samplers._kernels.minimal_path import MinimalPath
from sits.samplers._kernels.parametric import Parametric
from sits.samplers._kernels.sampler import Hyperparameter, Mode
from sits.samplers.state import create_initial_state

WORDS = [0, 0, 1, 2, 1, 0]
TURN_OF = [0, 0, 1, 2, 3, 4]
CONVERSATION_OF = [0, 0, 0, 0, 1]
SPEAKERS = [0, 1, 1, 0, 1]
FREE = [1, 2, 3]
SCORES = np.array([[0.3, 0], [0.4, 0.9], [-0.7, 0.1], [0.2, 0.5], [0, 0]])  # (turn, length - 1)
COUNT_ODDS = np.array([1.6, 1, 0.5, 1, 1])
FIXED = {"alpha": 0.4, "beta": 0.3, "gamma": 0.7, "alpha_conversation": 1.5, "alpha_corpus": 0.8}
TOKENS = Tokens(
    word=np.array(WORDS, np.int32),
    position=np.arange(6, dtype=np.int32),
    turn_start=np.array([0, 2, 3, 4, 5, 6], np.int32),
    conversation_start=np.array([0, 4, 5], np.int32),
    speaker=np.array(SPEAKERS, np.int32),
    n_words=3,
    n_speakers=2,
)
SHIFTS = [(1, *free, 1) for free in product((0, 1), repeat=3)]
SIGNIFICANCE_LEVEL = 1e-4
NODES, NODE_WEIGHTS = np.polynomial.laguerre.laggauss(60)  # integrates against Gamma(1, 1)


def compute_urn_probability(draws, prior, outcomes):
    """Return the probability of a sequence of (urn, outcome) draws from Polya urns."""
    observed_counts, probability = Counter(), 1.0
    for urn, outcome in draws:
        probability = (
            probability
            * (observed_counts[urn, outcome] + prior)
            / (observed_counts[urn] + outcomes * prior)
        )
        observed_counts.update([urn, (urn, outcome)])
    return probability


def compute_extra_weight(shifts, strength=1):
    """Return the weight of the segment scores and count prior, to the power `strength`."""
    starts = np.flatnonzero(shifts)
    lengths = np.diff(starts, append=5).clip(max=2)
    return (
        np.exp(SCORES[starts, lengths - 1].sum()) * COUNT_ODDS[: len(starts) - 2].prod()
    ) ** strength


def relabel_topics(topics):
    names = {}
    return tuple(names.setdefault(topic, len(names)) for topic in topics)


def enumerate_partitions(n):
    if n == 0:
        return [()]
    return [(*p, k) for p in enumerate_partitions(n - 1) for k in range(len(set(p)) + 1)]


def get_token_segments(shifts):
    return np.cumsum(shifts)[TURN_OF].tolist()


class ReferenceModel:
    """Enumerates a generative process; with `learn`, also integrates out the hyperparameters."""

    def __init__(self, learn=False, strength=1, **changes):
        self.value = {name: NODES if learn else x for name, x in (FIXED | changes).items()}
        self.average = (lambda f: np.sum(NODE_WEIGHTS * f)) if learn else (lambda f: f)
        self.strength = strength

    def compute_posterior(self, priors):
        """Return the posterior, given P(topics | shifts) for each state in `priors`."""
        joint = {}
        for (topics, shifts), prior in priors.items():
            words = compute_urn_probability(zip(topics, WORDS, strict=True), self.value["beta"], 3)
            speakers = compute_urn_probability(
                [(SPEAKERS[t], shifts[t]) for t in FREE], self.value["gamma"], 2
            )
            extra = compute_extra_weight(shifts, self.strength)
            joint[topics, shifts] = prior * self.average(words) * self.average(speakers) * extra
        total = sum(joint.values())
        return {state: p / total for state, p in joint.items() if p > 0}

    def enumerate_parametric(self, k):
        return self.compute_posterior(
            {
                (topics, shifts): np.prod([k - i for i in range(len(set(topics)))])
                * self.average(
                    compute_urn_probability(
                        zip(get_token_segments(shifts), topics, strict=True), self.value["alpha"], k
                    )
                )
                for topics in enumerate_partitions(6)
                for shifts in SHIFTS
            }
        )

    def enumerate_seatings(self, path, tables, weights):
        """Yield every seating of a customer along `path`: (topic, tables, weights)."""
        (restaurant, name), rest = path[0], path[1:]
        local_tables = tables.get(restaurant, ())
        alpha = self.value[name]
        weights = weights | {name: weights.get(name, 1) / (sum(n for n, _ in local_tables) + alpha)}
        for i, (n, topic) in enumerate(local_tables):
            joined = (*local_tables[:i], (n + 1, topic), *local_tables[i + 1 :])
            yield topic, tables | {restaurant: joined}, weights | {name: weights[name] * n}
        weights = weights | {name: weights[name] * alpha}
        parent_seatings = (
            self.enumerate_seatings(rest, tables, weights)
            if rest
            else [(len(local_tables), tables, weights)]
        )
        for topic, new_tables, new_weights in parent_seatings:
            yield topic, new_tables | {restaurant: (*local_tables, (1, topic))}, new_weights

    def enumerate_franchise(self, get_path):
        """Enumerate a Chinese restaurant franchise.

        `get_path(shifts, topics)` returns the next token's restaurants, or None to repeat the
        previous topic.
        """
        priors = defaultdict(float)

        def extend_sequence(shifts, topics, tables, weights):
            if len(topics) == 6:
                priors[topics, shifts] += np.prod([self.average(w) for w in weights.values()])
            elif path := get_path(shifts, topics):
                for topic, *seated in self.enumerate_seatings(path, tables, weights):
                    extend_sequence(shifts, (*topics, topic), *seated)
            else:
                extend_sequence(shifts, (*topics, topics[-1]), tables, weights)

        for shifts in SHIFTS:
            extend_sequence(shifts, (), {}, {})
        return self.compute_posterior(priors)

    def enumerate_exact(self):
        return self.enumerate_franchise(
            lambda shifts, topics: [
                (("segment", get_token_segments(shifts)[len(topics)]), "alpha"),
                (("conversation", CONVERSATION_OF[TURN_OF[len(topics)]]), "alpha_conversation"),
                ("corpus", "alpha_corpus"),
            ]
        )

    def enumerate_hmm(self):
        def get_path(shifts, topics):
            turn = TURN_OF[len(topics)]
            if len(topics) == 1 or not shifts[turn]:
                return None
            before = topics[-1] if turn in FREE else "start"
            return [(before, "alpha_conversation"), ("corpus", "alpha_corpus")]

        return self.enumerate_franchise(get_path)


def create_state(topics=1, learn=False, strength=1, shifts=True):
    state = create_initial_state(TOKENS, topics, shifts, np.random.SeedSequence(5))
    state.segment_scores = (strength * SCORES).astype(np.float32)
    state.count_odds = COUNT_ODDS**strength
    if not learn:
        state.fix_hyperparameters(**FIXED)
    return state


def count_visited_states(state, advance_sampler, n=20_000):
    raw = Counter()
    for _ in range(n):
        advance_sampler()
        raw[tuple(state.topic.tolist()), tuple(state.shift.tolist())] += 1
    observed_counts = Counter()
    for (topics, shifts), count in raw.items():
        observed_counts[relabel_topics(topics), shifts] += count
    return observed_counts


def compute_min_p_value(observed_counts, posterior):
    """Return the minimum chi-square p-value over whole states, shifts and topic counts."""
    assert set(observed_counts) <= set(posterior)
    n, values = observed_counts.total(), []
    for view in (lambda s: s, lambda s: s[1], lambda s: max(s[0])):
        expected, observed = Counter(), Counter()
        for state, p in posterior.items():
            expected[view(state)] += n * p
            observed[view(state)] += observed_counts[state]
        cells = np.array([(observed[key], mean) for key, mean in expected.items()])
        common = cells[:, 1] >= 10
        cells = np.vstack([cells[common], cells[~common].sum(axis=0)])
        values.append(stats.chisquare(*cells[cells[:, 1] > 0].T).pvalue)
    return np.nanmin(values)


@pytest.mark.parametrize("k", [2, 11, 25, 40, 100])  # One SIMD block of topics, or several
def test_p_sits_matches_enumerated_posterior(k):
    state = create_state(k)
    sampler = Parametric(state, k)
    observed_counts = count_visited_states(state, lambda: sampler.advance(8))
    assert (
        compute_min_p_value(observed_counts, ReferenceModel().enumerate_parametric(k))
        > SIGNIFICANCE_LEVEL
    )
    for name in ("alpha", "beta", "gamma"):  # Negative control: a wrong hyperparameter is rejected
        assert (
            compute_min_p_value(
                observed_counts, ReferenceModel(**{name: FIXED[name] * 3}).enumerate_parametric(k)
            )
            < SIGNIFICANCE_LEVEL
        )


def test_p_sits_uses_every_topic_equally():
    state = create_state(27)
    sampler, counts = Parametric(state, 27), np.zeros(27)
    for _ in range(10_000):
        sampler.advance(8)
        counts[state.topic[2]] += 1
    assert stats.chisquare(counts).pvalue > SIGNIFICANCE_LEVEL


@pytest.mark.parametrize(
    ("split_rate", "max_slide_turns", "gibbs_shifts", "screening_odds"),
    [
        (0.7, 0, False, 1e9),
        (100, 0, False, 1e9),
        (0, 2, False, 1e9),
        (0.7, 0, False, 1.1),
        (0, 2, False, 1.1),
        (0.7, 2, True, 2),
    ],
    ids=["thinned flips", "every flip", "slides", "screened flips", "screened slides", "all moves"],
)
def test_joint_moves_match_enumerated_posterior(
    split_rate, max_slide_turns, gibbs_shifts, screening_odds
):
    state = create_state(3, shifts=np.array([1, 1, 0, 1, 1], dtype=bool))
    sampler, modes = JointMoves(state, 3), state.mode.copy()
    sampler.screening_odds = screening_odds

    def advance_sampler():
        # Topics must be resampled too, in sweeps that leave the shifts unchanged.
        state.mode[:] = Mode.NEVER
        sampler.use_gibbs = True
        sampler.advance(3)
        state.mode[:] = modes
        sampler.use_gibbs = gibbs_shifts
        sampler.advance(25)

    def restrict_to_reachable(posterior):  # a slide keeps the number of shifts
        kept = {state: p for state, p in posterior.items() if split_rate or sum(state[1]) == 4}
        return {state: p / sum(kept.values()) for state, p in kept.items()}

    sampler.split_rate, sampler.max_slide_turns = split_rate, max_slide_turns
    observed_counts = count_visited_states(state, advance_sampler)
    assert (
        compute_min_p_value(
            observed_counts, restrict_to_reachable(ReferenceModel().enumerate_parametric(3))
        )
        > SIGNIFICANCE_LEVEL
    )
    assert (
        compute_min_p_value(
            observed_counts,
            restrict_to_reachable(ReferenceModel(strength=0.5).enumerate_parametric(3)),
        )
        < SIGNIFICANCE_LEVEL
    )


@pytest.mark.parametrize("learn", [False, True], ids=["fixed", "slice-sampled"])
@pytest.mark.parametrize("model", ["parametric", "exact", "hmm"])
def test_models_match_posterior_with_fixed_and_sampled_hyperparameters(model, learn):
    strength = model != "hmm"  # NP-HMM has no segment scores
    state = create_state(learn=learn, strength=strength)
    arguments = (3,) if model == "parametric" else ()
    kernel = {"parametric": Parametric, "exact": ExactPaths, "hmm": StickyHMM}[model]
    sampler = kernel(state, *arguments)

    def advance_sampler():
        for _ in range(5 if learn else 1):
            sampler.advance(3 if learn else 15, learn)

    observed_counts = count_visited_states(state, advance_sampler, 10_000)
    assert (
        compute_min_p_value(
            observed_counts,
            getattr(ReferenceModel(learn, strength), f"enumerate_{model}")(*arguments),
        )
        > SIGNIFICANCE_LEVEL
    )
    assert (
        compute_min_p_value(
            observed_counts,
            getattr(ReferenceModel(not learn, strength), f"enumerate_{model}")(*arguments),
        )
        < SIGNIFICANCE_LEVEL
    )


def test_geweke_hyperparameters_keep_their_prior():
    """Alternate the sampler with fresh words from the model: hyperparameters stay Gamma(1, 1)."""
    state, rng, kept = create_state(2, learn=True, strength=0), np.random.default_rng(1), []
    state.tokens = Tokens(**vars(TOKENS) | {"word": TOKENS.word.copy()})
    for _ in range(6000):
        Parametric(state, 2).advance(1, True)
        phi = rng.dirichlet(np.full(3, state.hyperparameters[Hyperparameter.BETA]), size=2)
        state.tokens.word[:] = (rng.random((6, 1)) > phi.cumsum(axis=1)[state.topic, :2]).sum(1)
        kept.append(state.hyperparameters[:3].copy())
    for trace in np.array(kept)[::6].T:
        assert stats.kstest(trace, "expon").pvalue > SIGNIFICANCE_LEVEL
        assert stats.kstest(trace, "expon", args=(0, 1.5)).pvalue < SIGNIFICANCE_LEVEL


def count_minimal_customers(topics, shifts, without=None):
    """Return each restaurant's customer counts by topic."""
    seated = [
        (CONVERSATION_OF[TURN_OF[i]], s, topics[i])
        for i, s in enumerate(get_token_segments(shifts))
        if i != without
    ]
    segments, conversations = defaultdict(Counter), defaultdict(Counter)
    for _, s, k in seated:
        segments[s][k] += 1
    for c, _, k in set(seated):
        conversations[c][k] += 1
    return segments, conversations, Counter(k for _, k in {(c, k) for c, _, k in seated})


def enumerate_token_conditional(topics, shifts, i):
    """Yield the conditional of token i: eqs. 2 to 4."""
    segments, conversations, corpus = count_minimal_customers(topics, shifts, without=i)
    segment, conversation = segments[get_token_segments(shifts)[i]], conversations[i // 5]
    alpha_c, beta, _, alpha_0, alpha = FIXED.values()
    for k in [*corpus, "new"]:
        prior = (corpus[k] + alpha / len(corpus)) / (corpus.total() + alpha)
        prior = (conversation[k] + alpha_0 * prior) / (conversation.total() + alpha_0)
        prior = (segment[k] + alpha_c * prior) / (segment.total() + alpha_c)
        words = [WORDS[j] for j in range(6) if j != i and topics[j] == k]
        likelihood = (words.count(WORDS[i]) + beta) / (len(words) + 3 * beta)
        yield (relabel_topics((*topics[:i], k, *topics[i + 1 :])), shifts), prior * likelihood


def compute_seating_probability(tables, alpha):
    sizes = list(tables.values())
    numerator = alpha ** len(sizes) * np.prod([np.prod(np.arange(1, n)) for n in sizes])
    return numerator / np.prod(alpha + np.arange(sum(sizes)))


def enumerate_shift_conditional(topics, shifts, t, conversation_factor):
    """Yield the conditional of shift t: eqs. 5 and 6, times the conversation's seating factor."""
    for shift in (0, 1):
        changed = (*shifts[:t], shift, *shifts[t + 1 :])
        segments, conversations, _ = count_minimal_customers(topics, changed)
        weight = compute_urn_probability(
            [(SPEAKERS[u], changed[u]) for u in FREE], FIXED["gamma"], 2
        )
        weight *= np.prod(
            [compute_seating_probability(tables, FIXED["alpha"]) for tables in segments.values()]
        )
        if conversation_factor:
            weight *= compute_seating_probability(conversations[0], FIXED["alpha_conversation"])
        yield (topics, changed), weight * compute_extra_weight(changed)


def compute_stationary_distribution(conversation_factor):
    """Iterate a reference sweep to convergence; the minimal path has no joint distribution."""
    states = list(product(enumerate_partitions(6), SHIFTS))
    state_index = {state: i for i, state in enumerate(states)}

    def build_transition_matrix(conditional):
        matrix = sparse.dok_array((len(states), len(states)))
        for state in states:
            options = list(conditional(*state))
            for after, weight in options:
                matrix[state_index[after], state_index[state]] += weight / sum(
                    w for _, w in options
                )
        return matrix.tocsr()

    token = [
        build_transition_matrix(lambda z, s, i=i: enumerate_token_conditional(z, s, i))
        for i in range(6)
    ]
    shift = {
        t: build_transition_matrix(
            lambda z, s, t=t: enumerate_shift_conditional(z, s, t, conversation_factor)
        )
        for t in FREE
    }
    segment = np.array([get_token_segments(shifts) for _, shifts in states])
    shifted = np.array([shifts for _, shifts in states], dtype=bool)
    p = np.full(len(states), 1 / len(states))
    for _ in range(60):
        for t in (1, 2, 3, 4):  # turn t's shift, and then the tokens of the segment that it closes
            p = shift[t] @ p if t in FREE else p
            last = TURN_OF.index(t) - 1
            for i in range(last + 1):
                closed = shifted[:, t] & (segment[:, i] == segment[:, last])
                p = token[i] @ (p * closed) + p * ~closed
        p = token[5] @ p
    return dict(zip(states, p, strict=True))


def test_minimal_path_matches_reference_conditionals():
    state = create_state()
    sampler = MinimalPath(state)
    observed_counts = count_visited_states(state, lambda: sampler.advance(10))
    assert (
        compute_min_p_value(
            observed_counts, compute_stationary_distribution(conversation_factor=True)
        )
        > SIGNIFICANCE_LEVEL
    )
    assert (
        compute_min_p_value(
            observed_counts, compute_stationary_distribution(conversation_factor=False)
        )
        < SIGNIFICANCE_LEVEL
    )
