"""An embedder on Model2Vec's static models, which need neither PyTorch nor a GPU."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

lazy import numpy as np
lazy from model2vec import StaticModel

import lucenepy as lp

DEFAULT_MODEL = "minishlab/potion-base-8M"


@lp.embedder("model2vec")
class Model2VecEmbedder:
    """Embed a text as the mean of its tokens' vectors.

    `model` is a name on the Hugging Face Hub, by default minishlab/potion-base-8M. It is downloaded on first
    use, and then read from the Hub's cache. `directory` is a saved model to use instead.
    """

    def __init__(self, *, model: str | None = None, directory: Path | None = None) -> None:
        if model and directory:
            raise ValueError("specify either model or directory, not both")
        if directory and not directory.is_dir():
            raise ValueError(f"directory: there is no directory {directory}")
        # By default, model2vec contacts the Hub on every load, and ignores all but a text's first 512 tokens.
        self._model = StaticModel.from_pretrained(
            directory or model or DEFAULT_MODEL, force_download=False, max_length=None
        )
        self.revision = hashlib.sha256(np.ascontiguousarray(self._model.embedding)).hexdigest()[:16]

    def embed_documents(self, texts: list[str]) -> np.ndarray:
        return self._model.encode(texts)


@lp.hookimpl
def register_components(register: Callable[[Any], None]) -> None:
    register(Model2VecEmbedder)
