"""The owner's settings, read from config.toml."""

import tomllib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

from ..errors import StorageError, did_you_mean
from .zones import find_zone

TEMPLATE = """\
# Settings for agentmem. Remove a line's "#" to use it; changes apply at once.

# The zone of your days and of times given without an offset.
# The default is this machine's zone when the store was created.
# timezone = "Europe/Lisbon"

# Your own addresses, by which imports tell the mail you sent from the mail you received.
# owner_emails = ["you@example.com", "you@work.example.com"]

# The country of phone numbers that are written without a "+".
# phone_region = "US"

# The address in sign-in and approval links, if not the one the server listens on.
# public_url = "https://agentmem.example.com/"

# Who else may run the canned queries, as a Datasette allow block. They sign in through a plugin.
# viewers = {id = ["sam"]}

# Where alerts go, as apprise URLs. `agentmem notify test` tries them.
# notify_urls = ["ntfy://your-secret-topic", "tgram://BOT_TOKEN/CHAT_ID"]

# The hour, from 0 to 23, of a morning digest to those addresses. Without it, there is none.
# digest_hour = 7

# Files and folders that upkeep imports whatever is new from, every quarter of an hour.
# sources = ["~/.claude/projects", "~/.openclaw", "~/.hermes"]

# Reflection by a model at an OpenAI-compatible endpoint. Its key is read from the variable.
# reflection_url = "http://127.0.0.1:11434/v1"
# reflection_model = "qwen3:8b"
# reflection_key_variable = "AGENTMEM_REFLECTION_KEY"
# reflection_timeout_seconds = 180
# The server's context length, which requests are sized to fit, and the most that a model
# that thinks before it answers may spend on one reply.
# reflection_context_tokens = 4096
# reflection_max_reply_tokens = 16000

# Git repositories whose commits reflection reads, and where it may file the issues you approve.
# repositories = ["~/code/shop"]
# github_repository = "you/agent-setup"
# github_api_url = "https://api.github.com"

# Daily backups. The default folder is backups/ in the home; another disk is safer.
# daily_backup = true
# backup_folder = "/mnt/usb/agentmem"
# backup_keep_days = 30

# How long a proposal waits for you, and how many each agent may have waiting.
# proposal_expiry_days = 7
# max_pending_proposals = 50

# How long an approved write can be undone. Copies of the rows that it changed are kept that long.
# undo_days = 7

# How many requests each token may make, and how long an agent's write may keep others waiting.
# requests_per_minute = 30000
# agent_write_seconds = 20

# For the [semantic] extra: a model on Hugging Face, the path of a folder that holds one, or "off".
# Recall searches by meaning with its own word table whatever this says.
# semantic_model = "Xenova/all-MiniLM-L6-v2"
# To turn it off and keep your choice of model, set this to false.
# semantic_search = true

# Limits on each agent's scratch database.
# scratch_max_mb = 1024
# scratch_query_seconds = 3
# scratch_write_seconds = 10
"""


@dataclass(frozen=True)
class Settings:
    timezone: str = ""
    owner_emails: tuple[str, ...] = ()
    phone_region: str = ""
    public_url: str = ""
    viewers: dict[str, Any] | None = None
    notify_urls: tuple[str, ...] = ()
    digest_hour: int | None = None
    sources: tuple[str, ...] = ()
    reflection_url: str = ""
    reflection_model: str = ""
    reflection_key_variable: str = "AGENTMEM_REFLECTION_KEY"
    reflection_timeout_seconds: int = 180
    reflection_context_tokens: int = 4096
    reflection_max_reply_tokens: int = 16_000
    repositories: tuple[str, ...] = ()
    github_repository: str = ""
    github_api_url: str = "https://api.github.com"
    daily_backup: bool = True
    backup_folder: str = ""
    backup_keep_days: int = 30
    proposal_expiry_days: int = 7
    max_pending_proposals: int = 50
    undo_days: int = 7
    requests_per_minute: int = 30_000
    agent_write_seconds: int = 20
    semantic_model: str = "Xenova/all-MiniLM-L6-v2"
    scratch_max_mb: int = 1024
    scratch_query_seconds: int = 3
    scratch_write_seconds: int = 10
    semantic_search: bool = True


_URL = ("a web address", "Start it with https:// or http://.", {"pattern": "^(https?://|$)"})
#: How each setting is validated, keyed by its name or else by its type. Each entry has a
#: description of valid values, a hint, and pydantic constraints.
_RULES: dict[object, tuple[str, str, dict[str, Any]]] = {
    str: ("text", "Put the value in double quotes.", {}),
    int: ("a whole number from 1 to 10000", "Use no quotes.", {"ge": 1, "le": 10_000}),
    bool: ("true or false", "Use no quotes.", {}),
    tuple[str, ...]: ("a list of text", 'Write ["one", "another"].', {}),
    "requests_per_minute": ("a whole number, 1 or more", "Use no quotes.", {"ge": 1}),
    **dict.fromkeys(
        ("reflection_context_tokens", "reflection_max_reply_tokens"),
        ("a whole number, 2000 or more", "Use no quotes.", {"ge": 2000, "le": 10**8}),
    ),
    # The owner waits 30 seconds for the lock, so an agent must never hold it for that long.
    "agent_write_seconds": ("a whole number from 1 to 25", "Use no quotes.", {"ge": 1, "le": 25}),
    "digest_hour": ("an hour from 0 to 23", "Use no quotes.", {"ge": 0, "le": 23}),
    "viewers": ("an allow block", 'Write {id = ["sam"]}.', {}),
    "owner_emails": ("addresses", 'Write ["a@example.com"].', {"pattern": "^[^@]*@[^@]*$"}),
    "phone_region": ("a country's code", 'Write it as "GB".', {"pattern": "^([A-Za-z]{2})?$"}),
    "github_repository": ("a name", 'Write "owner/name".', {"pattern": r"^([\w-]+/[\w.-]+)?$"}),
    **dict.fromkeys(("public_url", "reflection_url", "github_api_url"), _URL),
}


def read_settings(path: Path, content: bytes | None = None) -> Settings:
    """The settings in a file, or those that it would have with this content."""

    def refuse(problem: str, hint: str) -> StorageError:
        return StorageError(f"{path}: {problem}.", hint=hint)

    try:
        values = tomllib.loads(
            (path.read_bytes() if content is None else content).decode("utf-8-sig")
        )
    except FileNotFoundError:
        return Settings()
    except UnicodeDecodeError:
        raise refuse("this is not UTF-8 text", "Save the file as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise refuse(str(error), 'Lines look like: timezone = "Europe/Lisbon"') from None

    kinds = {field.name: field.type for field in fields(Settings)}
    for name, value in values.items():
        if name not in kinds:
            known = f"The settings are {', '.join(kinds)}."
            raise refuse(f"unknown setting {name!r}", did_you_mean(name, kinds) + known)
        expected, hint, limits = _RULES.get(name) or _RULES[kinds[name]]
        try:
            values[name] = _validated(value, kinds[name], limits)
        except ValueError:
            raise refuse(f"{name} must be {expected}", hint) from None
    if (zone := values.get("timezone")) and not find_zone(zone):
        raise refuse(
            f"unknown time zone {zone!r}",
            'Set timezone to a name from the IANA database, such as "America/Los_Angeles".',
        )
    return Settings(**values)


def _validated(value: Any, kind: Any, limits: dict[str, Any]) -> Any:
    # Pydantic is slow to import, so it is only loaded if the file sets something.
    from pydantic import Field, TypeAdapter

    if kind == tuple[str, ...]:
        items = value if isinstance(value, list) else [value]
        return tuple(_validated(item, str, limits) for item in items)
    return TypeAdapter(Annotated[kind, Field(**limits)]).validate_python(value, strict=True)
