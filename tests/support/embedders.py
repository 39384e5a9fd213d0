"""An embedder that needs no model: it counts letters, and records its calls."""

from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np

import lucenepy as lp

ALPHABET = "aeiourst"


def count_letters(text):
    return [float(text.count(letter)) for letter in ALPHABET]


@contextmanager
def register_letter_embedder():
    """Register `letters`, and yield its state. `transform(texts, vectors)` changes what it returns."""
    state = SimpleNamespace(load_count=0, batches=[], queries=[], revision=None)
    state.transform = lambda texts, vectors: vectors

    @lp.embedder("letters")
    class LetterEmbedder:
        def __init__(self, *, scale: float = 1.0):
            state.load_count += 1
            self.revision, self.scale = state.revision, scale

        def embed_documents(self, texts):
            state.batches.append(texts)
            return state.transform(texts, self.scale * np.array(list(map(count_letters, texts))))

        def embed_query(self, text):
            state.queries.append(text)
            return count_letters(text.lower())

    lp.register(LetterEmbedder)
    try:
        yield state
    finally:
        lp.unregister(LetterEmbedder)


def create_embedder_config(**settings):
    embedding = {"type": "vector", "dimensions": len(ALPHABET), "embedder": "letters", "source": "body"}
    return {"fields": {"id": "keyword", "body": "text", "size": "integer", "embedding": embedding | settings}}
