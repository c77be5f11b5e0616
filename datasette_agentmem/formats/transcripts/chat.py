"""The message lists that programs send to models, as OpenAI, Anthropic and Gemini define them."""

from collections.abc import Iterator, Mapping
from typing import Any

from .speech import text_of

_SAME_ROLES = {"human": "user", "ai": "assistant", "model": "assistant"}
_NOT_SPEAKERS = {"system", "developer", "tool", "function", "toolresult"}
#: Each type of part that is speech, and the key that holds it. Gemini's parts have no type.
_SPOKEN_PARTS = {
    **dict.fromkeys((None, "text", "input_text", "output_text"), "text"),
    "refusal": "refusal",
}


def is_chat_message(message: Mapping[str, Any]) -> bool:
    """Return whether a message is in a model API's format, and not in ours.

    The Responses API also lists tool calls and reasoning, which have a type and no role.
    """
    is_item = "type" in message and "text" not in message
    return is_item or message.get("role") is not None or message.get("content") is not None


def spoken(message: Mapping[str, Any]) -> tuple[str | None, str]:
    """Return a message's role and text. The text is empty for system and tool messages."""
    role, kind = message.get("role"), message.get("type") or "message"
    if not role and kind != "message":
        role = kind if str(kind) in _SAME_ROLES else "tool"
    if not isinstance(role, str | None):
        raise ValueError("role must be text, such as user or assistant")
    role = role and _SAME_ROLES.get(role.lower(), role.lower())
    if role in _NOT_SPEAKERS:
        return role, ""
    given = [message[key] for key in ("content", "parts", "text", "refusal") if key in message]
    # An assistant that only calls tools may leave it out.
    if not given and role != "assistant":
        raise ValueError("content is required")
    content = next((one for one in given if one not in (None, "")), None)
    return role, text_of(list(_texts(content)))


def _texts(content: Any) -> Iterator[str]:
    for part in content if isinstance(content, list) else [content]:
        if isinstance(part, str):
            yield part
        elif isinstance(part, dict):
            key = _SPOKEN_PARTS.get(part.get("type") and str(part["type"]))
            if key and isinstance(part.get(key), str) and not part.get("thought"):
                yield part[key]
        elif part is not None:
            raise ValueError("content must be text, null or a list of parts")
