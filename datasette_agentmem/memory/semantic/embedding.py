"""Fetching the model, and embedding the memories that have no vector yet."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field

from ...core.errors import Unavailable
from ...core.gate.gate import Gate
from ...core.operations.context import OWNER_NAME, Context
from ...core.operations.inputs import Input, Limit
from ...core.operations.operation import WRITE, Audience, operation
from ...core.operations.results import Result
from ...core.storage.store import Store
from . import MODEL_FILES, Status, availability, model_folder, names_a_folder


class Embed(Input):
    limit: Limit = Field(200, description="The most memories to embed in this call.")


class Embedded(Result):
    semantic: Status
    embedded: int
    remaining: int


@operation("memory.embed", effect=WRITE, audience=Audience.OWNER, standalone=True, slow=True)
def embed(ctx: Context, args: Embed) -> Embedded:
    """Compute some of the vectors that semantic search still needs. Upkeep does this too."""
    status, vectors = availability(ctx.store), []
    if status == "on":
        from .model import load_model
        from .vectors import UNEMBEDDED, save_vector

        model = load_model(ctx.store)
        _adopt(ctx, model.identity)
        # The slow part holds no lock, so no write ever waits for the model.
        for row in ctx.db.rows(UNEMBEDDED, limit=args.limit):
            vectors.append((row["seq"], model.embed(row["text"])))
        with ctx.db.writing():
            for seq, vector in vectors:
                save_vector(ctx.db, seq, vector, model)
    remaining = ctx.db.value("select count(*) from _memory_vectors where vector is null")
    return {"semantic": status, "embedded": len(vectors), "remaining": remaining}


def fetch_model(store: Store) -> None:
    """Download the model from Hugging Face, if it is wanted and is not here yet."""
    name = store.settings.semantic_model
    if availability(store) != "model missing":
        return
    if names_a_folder(name):
        raise Unavailable(
            f"There is no model in {model_folder(store)}.",
            hint=f"The folder needs tokenizer.json and one of {', '.join(MODEL_FILES)}.",
        )
    from huggingface_hub import hf_hub_download

    (store.home / "models").mkdir(mode=0o700, exist_ok=True)
    try:
        # The tokenizer comes last: until it is there, the model counts as missing.
        for file in (MODEL_FILES[0], "tokenizer.json"):
            hf_hub_download(name, file, local_dir=model_folder(store))
    # The hub's client lets through the errors of whichever HTTP library it is built on.
    except Exception as error:
        raise Unavailable(
            f"Could not download the model {name}: {str(error).splitlines()[0]}",
            hint="Search by words still works. Try again, or set semantic_model to a folder.",
        ) from error


def _adopt(ctx: Context, identity: str) -> None:
    """Clear the stored vectors if they were made by a different model."""
    if ctx.db.state("embedding_model") != identity:
        with ctx.db.writing():
            if ctx.db.state("embedding_model") != identity:
                ctx.db.run("update _memory_vectors set vector = null where vector is not null")
                ctx.db.set_state("embedding_model", identity)


def embed_all(gate: Gate) -> Iterator[dict[str, Any]]:
    """Fetch the model if need be, and embed what is left, reporting after each group."""
    with gate.store.connect():
        fetch_model(gate.store)
    while True:
        progress = gate.call(OWNER_NAME, "memory.embed", {"limit": 50})
        yield progress
        if not (progress["embedded"] and progress["remaining"]) or gate.store.closed.is_set():
            return


def embedding_job(gate: Gate) -> str:
    steps = list(embed_all(gate))
    if steps[-1]["semantic"] != "on":
        return f"semantic search: {steps[-1]['semantic']}"
    return f"{sum(step['embedded'] for step in steps)} embedded"
