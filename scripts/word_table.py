"""Rebuilds the word table in core/text/word_table/. Run it with `make word-table`.

    python scripts/word_table.py WORDNET_FOLDER CACHE_FOLDER

Two sentence models are distilled into one vector for each common English word:

1. A word starts as each model's vector for the word alone.
2. Ridge regression moves the smaller model's vectors, and sets their lengths, so that the sum of a
   sentence's words points where that model puts the whole sentence. The sentences are WordNet's
   definitions and examples. A word's length is its weight. Doing the same for the larger model
   takes eight times as long and gains nothing.
3. The two models' vectors are joined, cut to their principal components, and partly whitened.
4. They are rotated, so that every dimension matters alike, and rounded to three bits a dimension.
5. People's names and other languages' words are left out.

No benchmark's text is used. It takes about ten minutes on two cores, nearly all of it in the
models, whose output is kept in the cache folder.

Homes store each memory's words by their places in this table. A new table therefore needs a
migration that empties `_memory_meanings`.
"""

import hashlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from math import inf
from pathlib import Path

import numpy as np
import torch
import wordfreq
from scipy import sparse
from transformers import AutoModel, AutoTokenizer

from datasette_agentmem.core.text.english import STOP_WORDS
from datasette_agentmem.core.text.word_table import DIMENSIONS, MAX_WEIGHT, USUAL_WEIGHT

TARGET = Path(__file__).parents[1] / "datasette_agentmem/core/text/word_table"
MODELS = ("sentence-transformers/all-MiniLM-L6-v2", "sentence-transformers/all-mpnet-base-v2")
#: Its vocabulary keeps case, which tells the words that are nearly always names.
CASED_MODEL = "google-bert/bert-base-cased"
COMMON, RAREST = 45_000, 100_000
#: Means and components are taken from these ranks: neither function words nor the rarest.
TYPICAL = slice(100, 15_000)
PARTS = "noun verb adj adv"
RIDGE, WHITENING = 0.5, 0.3
#: A word this near to the mean of a group is a person's name, unless it is about as near to some
#: places or is also an ordinary word.
NAME_COSINE = 0.2
NAMES = (
    "james david peter paul tom ben daniel kevin",
    "mary sarah emma laura susan anna julie rachel",
    "smith wilson taylor johnson murphy davies miller harris",
    "carlos maria jose garcia lopez sofia marco luis",
    "ahmed ali fatima omar priya raj kumar chen",
)
PLACES = (
    "spain mexico madrid lisbon rome brazil spanish mexican italian",
    "india egypt china delhi cairo beijing indian arabic chinese",
    "london boston texas sydney dublin toronto english american",
)
#: The WordNet senses, by word and number, under which are the words in health.txt.
HEALTH = {"ill_health": 1, "disorder": 1, "disability": 1, "medicine": 2, "mental_illness": 1}
#: Languages that share the English alphabet.
NEIGHBOURS = "de nl sv da nb fi fr es pt it ro pl cs hu tr id".split()


def senses(wordnet: Path, parts: str = PARTS) -> Iterator[tuple[list[str], str]]:
    """The words that have each sense, and its definition with any examples."""
    for part in parts.split():
        for line in (wordnet / f"data.{part}").read_text(encoding="ascii").splitlines():
            if not line.startswith(" "):
                head, gloss = line.split(" | ", 1)
                fields = head.split()
                lemmas = fields[4 : 4 + 2 * int(fields[3], 16) : 2]
                yield [lemma.partition("(")[0].replace("_", " ") for lemma in lemmas], gloss


def lemmas_of(wordnet: Path, parts: str = PARTS) -> set[str]:
    return {lemma for lemmas, _ in senses(wordnet, parts) for lemma in lemmas}


def vocabulary(defined: set[str]) -> list[str]:
    """The commonest words first. Rarer ones are mostly surnames, so they must be in WordNet."""
    ranked = [word for word in wordfreq.top_n_list("en", RAREST) if re.fullmatch("[a-z]+", word)]
    return ranked[:COMMON] + [word for word in ranked[COMMON:] if word in defined]


def split(text: str) -> list[str]:
    return re.findall("[a-z0-9]+", text.lower())


def sentences(wordnet: Path, known: set[str]) -> Iterator[str]:
    """Every example, and the definition of every sense that has a known word."""
    for lemmas, gloss in senses(wordnet):
        if lemma := next((lemma for lemma in lemmas if known.issuperset(split(lemma))), None):
            definition = gloss.partition('"')[0].strip("; ")
            yield f"{lemma}: {definition}"
        yield from (one for one in re.findall('"([^"]+)"', gloss) if len(one.split()) >= 3)


def embed(name: str, texts: list[str], cache: Path) -> np.ndarray:
    """The mean of the model's token vectors for each text."""
    key = hashlib.sha256("\n".join([name, *texts]).encode()).hexdigest()[:16]
    if not (saved := cache / f"{key}.npy").exists():
        model = AutoModel.from_pretrained(name).eval().to(torch.bfloat16)
        tokens = AutoTokenizer.from_pretrained(name)(texts, truncation=True, max_length=96)
        by_length = defaultdict(list)
        for number, ids in enumerate(tokens["input_ids"]):
            by_length[len(ids)].append(number)
        vectors = np.zeros((len(texts), model.config.hidden_size), np.float32)
        with torch.inference_mode():
            for length, numbers in by_length.items():
                for start in range(0, len(numbers), 2048 // length):
                    batch = numbers[start : start + 2048 // length]
                    ids = torch.tensor([tokens["input_ids"][number] for number in batch])
                    vectors[batch] = model(input_ids=ids).last_hidden_state.float().mean(1).numpy()
        np.save(saved, vectors)
    return np.load(saved)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def centred(vectors: np.ndarray, typical: slice) -> np.ndarray:
    directions = unit(vectors)
    return unit(directions - directions[typical].mean(0))


def word_bags(texts: list[str], words: list[str]) -> sparse.csr_array:
    """A row for each text, with a 1 for each telling word in it."""
    places = {word: place for place, word in enumerate(words) if word not in STOP_WORDS}
    pairs = [
        (row, places[word])
        for row, text in enumerate(texts)
        for word in places.keys() & split(text)
    ]
    ones = np.ones(len(pairs), np.float32)
    return sparse.csr_array((ones, tuple(np.array(pairs).T)), shape=(len(texts), len(words)))


def fit(start: np.ndarray, bags: sparse.csr_array, targets: np.ndarray) -> np.ndarray:
    """Word vectors near `start` whose normalised sums over `bags` are near `targets`."""
    vectors = start
    for _ in range(2):
        scaled = sparse.diags_array(1 / np.linalg.norm(bags @ vectors, axis=1)) @ bags
        # A sum of words cannot reach the model, so the targets are stretched to keep its length.
        stretched = targets / ((scaled @ vectors) * targets).sum(1).mean()
        diagonal = scaled.power(2).sum(0)[:, None] + RIDGE
        # Preconditioned conjugate gradients, on every dimension at once.
        residual = scaled.T @ (stretched - scaled @ vectors) + RIDGE * (start - vectors)
        direction = residual / diagonal
        size = (residual * direction).sum(0) + 1e-20
        for _ in range(5):
            moved = scaled.T @ (scaled @ direction) + RIDGE * direction
            step = size / ((direction * moved).sum(0) + 1e-20)
            vectors, residual = vectors + step * direction, residual - step * moved
            size, previous = (residual**2 / diagonal).sum(0) + 1e-20, size
            direction = residual / diagonal + size / previous * direction
    return vectors


def reduce(vectors: np.ndarray) -> np.ndarray:
    variances, components = np.linalg.eigh(vectors[TYPICAL].T @ vectors[TYPICAL])
    kept = components[:, -DIMENSIONS:] / variances[-DIMENSIONS:] ** WHITENING
    rotation, _ = np.linalg.qr(np.random.default_rng(0).normal(size=(DIMENSIONS, DIMENSIONS)))
    return unit(vectors @ kept @ rotation)


def foreign_words(words: list[str], defined: set[str]) -> set[str]:
    """Other languages' everyday words, which English text has only when it quotes them."""
    everyday = set(words[:5000]) | defined
    return {
        word
        for language in NEIGHBOURS
        for word in wordfreq.top_n_list(language, 1000)
        if wordfreq.word_frequency(word, language) > 30 * wordfreq.word_frequency(word, "en")
        and word not in everyday
    }


def personal_names(words: list[str], vectors: np.ndarray, ordinary: set[str]) -> set[str]:
    """People's names, which are all near each other and so must not be compared by meaning."""

    def nearness(groups: tuple[str, ...]) -> np.ndarray:
        means = [vectors[[words.index(one) for one in group.split()]].mean(0) for group in groups]
        return (vectors @ unit(np.array(means)).T).max(1)

    is_name = nearness(NAMES) > np.maximum(NAME_COSINE, 1.5 * nearness(PLACES))
    return {words[place] for place in np.flatnonzero(is_name)} - ordinary


def health_words(words: list[str], wordnet: Path) -> list[str]:
    """The nouns whose commonest sense is a kind of illness, disability or medicine."""

    def entries(name: str) -> Iterator[list[str]]:
        lines = (wordnet / name).read_text(encoding="ascii").splitlines()
        return (line.partition(" | ")[0].split() for line in lines if not line.startswith(" "))

    parents = {
        fields[0]: [fields[at + 1] for at, field in enumerate(fields) if field == "@"]
        for fields in entries("data.noun")
    }
    by_word = {fields[0]: fields[-int(fields[2]) :] for fields in entries("index.noun")}
    roots = {by_word[word][sense - 1] for word, sense in HEALTH.items()}

    def is_under(synset: str) -> bool:
        return synset in roots or any(map(is_under, parents[synset]))

    # Common words, verbs and words of many senses, such as cold and bump, mostly mean other things.
    nouns = by_word.keys() & set(words[4000:]) - lemmas_of(wordnet, "verb")
    return sorted(w for w in nouns if len(by_word[w]) <= 2 < len(w) and is_under(by_word[w][0]))


def write(words: list[str], vectors: np.ndarray, weights: np.ndarray, wordnet: Path) -> None:
    """A line of words.txt for each word, and a row of vectors.bin.

    A row is the word's weight in one byte, and then its vector as the package holds it.
    """
    cased = AutoTokenizer.from_pretrained(CASED_MODEL).get_vocab()
    # The commoner a token is, the lower its number.
    names = {w for w in words if 2 * cased.get(w.title(), inf) < cased.get(w, inf)}
    defined = lemmas_of(wordnet)
    left_out = {w for w in foreign_words(words, defined) if w not in names or len(w) < 5}
    # Adjectives such as Christian and Victorian look like names.
    adjectives = set(map(str.lower, lemmas_of(wordnet, "adj")))
    ordinary = (defined | cased.keys()) - names | adjectives
    left_out |= personal_names(words, unit(vectors), ordinary)
    order = [place for place in np.argsort(words) if words[place] not in left_out]
    spelled = (word.title() if word in names else word for word in (words[i] for i in order))
    levels = np.clip(np.floor(reduce(vectors) * 2 * DIMENSIONS**0.5) + 4, 0, 7).astype(np.uint8)
    stored = np.clip(np.round(weights / np.median(weights) * USUAL_WEIGHT), 1, MAX_WEIGHT)
    rows = np.column_stack([stored, *(np.packbits(levels >> bit & 1, 1) for bit in (2, 1, 0))])
    (TARGET / "words.txt").write_text("\n".join(spelled) + "\n", encoding="ascii")
    (TARGET / "health.txt").write_text("\n".join(health_words(words, wordnet)) + "\n", "ascii")
    (TARGET / "vectors.bin").write_bytes(rows.astype(np.uint8)[order].tobytes())


def main(wordnet: Path, cache: Path) -> None:
    cache.mkdir(parents=True, exist_ok=True)
    words = vocabulary(lemmas_of(wordnet))
    texts = list(sentences(wordnet, set(words)))
    bags = word_bags(texts, words)
    telling = np.flatnonzero(bags.sum(1))
    small, large = (embed(model, words, cache) for model in MODELS)
    # A word that says little is near the mean of all words.
    distances = np.linalg.norm(small - small[TYPICAL].mean(0), axis=1)
    start = centred(small, TYPICAL) * (distances / np.median(distances))[:, None] ** 3
    targets = centred(embed(MODELS[0], texts, cache)[telling], slice(None))
    fitted = fit(start, bags[telling], targets)
    joined = np.hstack([unit(fitted), centred(large, TYPICAL)])
    write(words, joined, np.linalg.norm(fitted, axis=1) ** 0.9, wordnet)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
