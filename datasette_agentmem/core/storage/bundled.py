"""Finding the files that sit at the top of the repository and ship inside the wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[2]


def bundled(name: str) -> Path:
    """The path of `migrations` or `metadata.yml`, in a wheel or an editable install."""
    shipped = _PACKAGE / "bundled" / name
    return shipped if shipped.exists() else _PACKAGE.parent / name
