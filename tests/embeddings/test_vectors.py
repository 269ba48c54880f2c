import numpy as np
import pytest

from sits.embeddings.vectors import (
    ENGLISH_VECTORS_PATH,
    WHITENING_EXPONENT,
    WordVectors,
    embed_texts,
    load_english_vectors,
    normalize_rows,
)


def test_embed_texts_ranks_related_texts_without_shared_words_first():
    texts = ["troops in Iraq", "the war in Afghanistan", "doctors and nurses", "hospital care"]
    similarity = embed_texts(texts) @ embed_texts(texts).T
    np.testing.assert_allclose(similarity.diagonal(), 1, rtol=1e-5)
    np.fill_diagonal(similarity, -1)
    assert similarity.argmax(axis=1).tolist() == [1, 0, 3, 2]


def test_unnormalized_embeddings_are_additive_without_truncation():
    first, second = "We must cut taxes. " * 300, "Schools need teachers."
    rows = embed_texts([first, second, f"{first} {second}"], normalize=False)
    np.testing.assert_allclose(rows[0] + rows[1], rows[2], rtol=1e-3, atol=1e-3)


def test_embed_texts_returns_zero_rows_for_texts_without_known_tokens():
    assert not embed_texts(["", " ", "\U0001f600"]).any()
    assert embed_texts([]).shape == (0, 256)
    assert embed_texts(["taxes \ud83d"]).any()


def test_saved_vectors_give_the_same_embeddings(tmp_path):
    load_english_vectors().save(tmp_path / "copy.npz")
    loaded = WordVectors.load(tmp_path / "copy.npz")
    np.testing.assert_array_equal(loaded.embed(["a tax cut"]), embed_texts(["a tax cut"]))
    assert "all-MiniLM-L6-v2" in loaded.credit


def test_packaged_table_is_under_ten_megabytes():
    assert ENGLISH_VECTORS_PATH.stat().st_size < 10_000_000


def test_whitened_sums_equal_the_dense_formula():
    table = load_english_vectors()
    tokens = table.count_tokens(["Taxes, taxes and the budget", "", "A zebra"])
    rows = table.quantized.astype(float)
    scaled = rows / rows[rows.any(axis=1)].std(axis=0) ** WHITENING_EXPONENT
    expected = tokens @ (normalize_rows(scaled) * table.weights[:, None])
    assert table.sum_whitened_vectors(tokens) == pytest.approx(expected, abs=1e-3)
    assert not table.sum_whitened_vectors(table.count_tokens([""])).any()
