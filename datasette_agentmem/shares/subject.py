"""Declares the table and operations of shared links. Like tokens, links are not exported."""

from ..core.operations.subject import Subject
from ..core.storage.schema import Role


class Shares(Subject):
    tables = {"shares": Role.PERMANENT}
    operations = {"shares": ["links"]}
