"""Redacting API keys, tokens and private keys from text before it is stored.

Most kinds of key are known by their outline in key_shapes.json, which scripts/key_shapes.py
builds from a maintained rule set. The patterns here find secrets by their surroundings, and take
the commonest keys even when they are cut short.
"""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

MARK = "[redacted]"

# Every pattern below needs one of these, and most text has none.
_HINT = re.compile(r"[\w+/-]{12}|-----BEGIN|://|=")

# \b would not do: a key may follow "_", an escape such as \n or %3D, or a Chinese character.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[ntr])|(?<=%[0-9A-F]{2}))"
_CALLED = r"(?i:(?:api|access|secret|private|auth)[ _-]?key|token|secret|passw(?:or)?d)"
# A value of no known shape counts if it is called a key, is long, and mixes letters and digits.
_OPAQUE = (
    r"(?P<secret>(?=[\w+/-]{0,200}\d)(?=[\w+/-]{0,200}?[A-Za-z0-9]{12})(?=\d*[A-Za-z])"
    r"(?!(?:[A-Z]{1,2}[a-z]{3,}\d?){3,}\b)[\w+/-]{16,}=*)"
)
_PATTERNS = [
    # A key that was cut off is still a key, so the end line is optional.
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----).){0,20000}-----END [A-Z ]{0,40}-----"
    r"|(?:(?:\s|\\n)*(?:[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info): [\w,-]+))*)",
    _START + r"sk-(?=[\w-]{0,200}?[A-Za-z0-9]{16})[\w-]+(?:\.[\w-]{8,})*",
    _START
    + r"(?:[sr]k_(?:live|test)|whsec|gh[pousr]|github_pat|hf|npm|gsk|r8|amem|dop_v1|lin_api)_"
    r"(?=\w{0,30}?[A-Za-z0-9]{16})\w+",
    _START + r"(?:xox[abeprs]|xapp|glpat|pypi|xai|pplx|tskey|tvly)-"
    r"(?=[\w-]{0,80}?[A-Za-z0-9]{16})[\w-]+",
    _START + r"(?:dstok_|ya29\.|SG\.)[\w.-]{24,}[\w-]",
    _START + r"(?:(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}|AGE-SECRET-KEY-[A-Z0-9]{40,})",
    _START + r"eyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*",
    r"(?<!\d)\d{8,10}:AA[\w-]{30,}",
    r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{20,})",
    r"://[^\s:/@]{0,100}:(?P<secret>[^\s/]{3,200})@",
    r"\b(?i:bearer|basic) (?P<secret>(?=[\w.~+/-]{0,200}[\d=])(?=[\w.~+/-]{0,200}?\w{12})"
    r"[\w.~+/-]{15,}[\w=]=*)",
    r"(?:SECRET|TOKEN|PASSWORD|PASSWD|API_?KEY|(?:ACCESS|PRIVATE|SECRET)_KEY)=[\"']?"
    r"(?P<secret>(?![$<{\[]|\d+\b)[^\s\"']{6,})",
    _CALLED + r"(?: for [\w.-]{1,40})?(?: is)?[\s\"'`*:=\\]{1,8}" + _OPAQUE,
    # The same in a table's row, or after a dash, an arrow or a remark in brackets.
    _CALLED + r"(?: for [\w.-]{1,40}| \([\w .-]{1,30}\))?"
    r"[ `*]{0,40}+(?:[|:]|[-=]>|[-–—→] )[ `*\"']{0,40}+" + _OPAQUE,
]

#: What follows a key's prefix: the punctuation allowed besides letters and digits, and the minimum
#: and maximum length.
_Shape = tuple[str, int, int | None]
# Services that agents use, and that the rule set lacks or knows only beside their names.
_MORE_SHAPES: dict[str, _Shape] = {
    "fw_": ("", 22, None),  # Fireworks
    "fc-": ("", 32, 32),  # Firecrawl
    "GOCSPX-": ("-_", 28, None),  # Google OAuth
    "jina_": ("-_", 40, None),
    "m0-": ("", 24, 44),  # mem0
    "sb_secret_": ("-_", 22, None),  # Supabase
    "secret_": ("", 43, None),  # Notion, before ntn_
    "sk_": ("", 32, None),  # ElevenLabs and others
}
_CANDIDATE = _START + r"(?=(\w[\w.-])[\w.:+/=~-]{17})"
# Ordinary names can start with a key's prefix. These patterns tell random characters from words.
_CHANGE = r"[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z](?![a-z]{2}))"
_NO_WORDS = r"(?!(?:[A-Z]?[a-z]{2,}+)++[A-Z]?[a-z]?$)[A-Za-z0-9]{16}"


@cache
def _shapes() -> dict[str, list[tuple[str, _Shape]]]:
    """Index the key shapes by the first two characters of their prefix, longest prefix first."""
    known = json.loads(Path(__file__).with_name("key_shapes.json").read_bytes())["shapes"]
    index: dict[str, list[tuple[str, _Shape]]] = {}
    for prefix, shape in sorted((known | _MORE_SHAPES).items(), reverse=True):
        index.setdefault(prefix[:2], []).append((prefix, shape))
    return index


@cache
def _compiled() -> list[re.Pattern[str]]:
    return [re.compile(pattern, re.DOTALL | re.ASCII) for pattern in _PATTERNS]


def redact(value: Any) -> Any:
    """Text, or JSON data, with each secret in it replaced by `MARK`."""
    if isinstance(value, list):
        return [redact(item) for item in value]
    if isinstance(value, dict):
        return {key: redact(item) for key, item in value.items()}
    if isinstance(value, str) and _HINT.search(value):
        for pattern in _compiled():
            value = pattern.sub(_mark, value)
        return _without_known_keys(value)
    return value


def _without_known_keys(text: str) -> str:
    parts, done = [], 0
    for candidate in re.finditer(_CANDIDATE, text, re.ASCII):
        start = candidate.start()
        for prefix, shape in _shapes().get(candidate[1], ()) if start >= done else ():
            if text.startswith(prefix, start) and (end := _key_end(text, start, prefix, shape)):
                parts += [text[done:start], MARK]
                done = end
                break
    return "".join(parts) + text[done:]


def _key_end(text: str, start: int, prefix: str, shape: _Shape) -> int | None:
    """Return where a key that starts here ends, or None if there is none.

    A failed match reads a bounded stretch and a successful one is skipped over, so scanning takes
    linear time.
    """
    marks, least, most = shape
    allowed, start = f"[A-Za-z0-9{re.escape(marks)}]", start + len(prefix)
    opening = text[start : start + min(least, 32)]
    is_random = len(re.findall(_CHANGE, opening)) >= 3
    if not (is_random or (prefix[-1] in "-_" and re.match(_NO_WORDS, opening[:16]))):
        return None
    rest = re.compile(f"{allowed}{{{least},{most or ''}}}(?![A-Za-z0-9])").match(text, start)
    return start + len(rest[0].rstrip(".")) if rest else None


def _mark(match: re.Match[str]) -> str:
    if "secret" not in match.re.groupindex:
        return MARK
    start, end = (position - match.start() for position in match.span("secret"))
    return match[0][:start] + MARK + match[0][end:]
