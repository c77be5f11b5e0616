"""Declares the table and operations of shared links. Like tokens, links are not exported."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..core.operations.subject import (
    Subject,
)
from ..core.storage.schema import Role

if TYPE_CHECKING:
    pass


class Shares(Subject):
    tables = {"shares": Role.PERMANENT}
    operations = {"shares": ["links"]}
