"""Redacting API keys, tokens and private keys from text before it is stored."""

import re
from functools import cache
from typing import Any

MARK = "[redacted]"

# Every pattern below needs one of these, and most text has none.
_HINT = re.compile(r"[\w+/-]{12}|-----BEGIN|://|=")

# \b would not do: a key may follow "_", an escape such as \n or %3D, or a Chinese character.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[ntr])|(?<=%[0-9A-F]{2}))"
_CALLED = r"(?i:(?:api|access|secret|private|auth)[ _-]?key|token|secret|passw(?:or)?d)"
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
    # A value of no known shape counts if it is called a key, is long, and mixes letters and digits.
    _CALLED + r"(?: for [\w.-]{1,40})?(?: is)?[\s\"'`*:=\\]{1,8}"
    r"(?P<secret>(?=[\w+/-]{0,200}\d)(?=[\w+/-]{0,200}?[A-Za-z0-9]{12})(?=\d*[A-Za-z])"
    r"(?!(?:[A-Z]{1,2}[a-z]{3,}\d?){3,}\b)[\w+/-]{16,}=*)",
]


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
    return value


def _mark(match: re.Match[str]) -> str:
    if "secret" not in match.re.groupindex:
        return MARK
    start, end = (position - match.start() for position in match.span("secret"))
    return match[0][:start] + MARK + match[0][end:]
