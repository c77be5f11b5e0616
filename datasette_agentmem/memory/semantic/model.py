"""The ONNX model that turns a text into a vector."""

import hashlib
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import tokenizers

from ...core.errors import StorageError
from ...core.storage.store import Store
from . import model_file, model_folder

_MAX_TOKENS = 256
# Enough characters to fill that many tokens in any language.
_MAX_CHARS = 2000


class UnusableModel(StorageError):
    pass


class Model:
    def __init__(self, file: Path, tokenizer_file: Path) -> None:
        tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer_file))
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        #: An English model has about 30,000 tokens, and one of many languages far more.
        self.is_multilingual = self._tokenizer.get_vocab_size() > 100_000
        options = onnxruntime.SessionOptions()
        # One text at a time on one core leaves a small machine free for the agent.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
        self._inputs = {needed.name for needed in self._session.get_inputs()}
        with file.open("rb") as weights:
            #: A hash of the weights. Vectors from different models cannot be compared, even if the
            #: models have the same name.
            self.identity = hashlib.blake2b(
                weights.read(1 << 20) + str(file.stat().st_size).encode(), digest_size=8
            ).hexdigest()
        self.embed("probe")

    def embed(self, text: str) -> bytes:
        """Return the text's embedding, quantised to signed bytes."""
        ids = np.array([self._tokenizer.encode(text[:_MAX_CHARS]).ids], dtype=np.int64)
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        output = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        vector = output.mean(axis=0) if output.ndim == 2 else output
        scaled = np.round(vector * 127 / (np.abs(vector).max() or 1))
        return bytes(scaled.astype(np.int8).tobytes())


def load_model(store: Store) -> Model:
    file = model_file(store)
    folder = model_folder(store)
    try:
        if file is None:
            raise FileNotFoundError("it needs tokenizer.json and model.onnx")
        return _load(file, folder / "tokenizer.json", file.stat().st_mtime_ns)
    # Both libraries raise bare Exceptions for a file they cannot read.
    except Exception as error:
        raise UnusableModel(
            f"The model in {folder} cannot be used: {error}",
            hint="Delete that folder and run `agentmem embed`, or correct semantic_model.",
        ) from error


@lru_cache(maxsize=2)
def _load(file: Path, tokenizer_file: Path, version: int) -> Model:
    """`version` is only part of the cache's key, so that a replaced file is loaded afresh."""
    return Model(file, tokenizer_file)


def as_matrix(vectors: list[bytes]) -> Any:
    return np.frombuffer(b"".join(vectors), dtype=np.int8).reshape(len(vectors), -1)
