"""Keyset paging in both directions, for lists that are not in the order of their ids."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import Field

from ..core.errors import InvalidInput
from ..core.operations.context import Context
from ..core.operations.inputs import Input, Limit
from ..core.operations.results import Result


class TwoWayPage(Input):
    limit: Limit = 50
    page: str | None = Field(None, description="The `next` or `previous` of another page.")


class Neighbours(Result):
    next: str | None
    previous: str | None


@dataclass(frozen=True)
class Keyset:
    """A list's sort order, as SQL expressions that are never null and are unique together."""

    keys: Sequence[str]
    is_descending: bool = False

    def page(
        self, ctx: Context, args: TwoWayPage, source: str, /, **params: Any
    ) -> tuple[list[int], Neighbours]:
        """Return one page of ids, and the markers of the pages before and after it.

        `source` is SQL of the form `tables where ...`. A row's id is its last sort key.
        """
        is_back, *start = self._read(args.page) if args.page else [False]
        sign, order = ("<", "desc") if is_back != self.is_descending else (">", "asc")
        bounds = {f"key{n}": value for n, value in enumerate(start)}
        # The first condition is redundant, but it lets SQLite seek in the index.
        beyond = (
            f"and {self.keys[0]} {sign}= :key0 "
            f"and ({', '.join(self.keys)}) {sign} (:{', :'.join(bounds)})"
        )
        found = ctx.db.rows(
            f"select {', '.join(f'{key} as key{n}' for n, key in enumerate(self.keys))} "
            f"from {source} {beyond if start else ''} "
            f"order by {', '.join(f'{key} {order}' for key in self.keys)} limit :limit + 1",
            limit=args.limit,
            **params | bounds,
        )
        has_more = len(found) > args.limit
        if is_back and not has_more:
            return self.page(ctx, args.model_copy(update={"page": None}), source, **params)
        if start and not found:
            # No rows come after the marker any more, so return the page before it.
            last = args.model_copy(update={"page": marker(start, is_back=True)})
            return self.page(ctx, last, source, **params)
        rows = [list(row.values()) for row in found[: args.limit]][:: -1 if is_back else 1]
        return [row[-1] for row in rows], {
            "next": marker(rows[-1]) if has_more or is_back else None,
            "previous": marker(rows[0], is_back=True) if start else None,
        }

    def _read(self, page: str) -> list[Any]:
        try:
            is_back, *start = json.loads(page)
            if len(start) == len(self.keys) and all(map(_is_key, start)):
                return [bool(is_back), *start]
        except (ValueError, TypeError, RecursionError):
            pass
        raise InvalidInput("That is not a page of this list.", hint="Start from its first page.")


def _is_key(value: Any) -> bool:
    """Return whether a value can be bound in SQL. Unlike JSON, SQLite refuses lone surrogates."""
    if isinstance(value, str):
        return not re.search("[\ud800-\udfff]", value)
    return isinstance(value, int) and abs(value) < 2**63


def marker(keys: list[Any], *, is_back: bool = False) -> str:
    """Return the marker of the page after these keys, or before them if `is_back`."""
    return json.dumps([int(is_back), *keys], ensure_ascii=False, separators=(",", ":"))
