"""ChatGPT's data export, in which each conversation is a tree of messages."""

import re
from typing import Any

from ..lenient_json import items, parse, part
from .chat_exports import Conversation, Export, Message, shown_branch

_HIDDEN = (
    "is_visually_hidden_from_conversation",
    "is_user_system_message",
    "is_thinking_preamble_message",
)
#: Private-use characters enclose a widget's kind and its arguments.
_WIDGET = re.compile("\ue200([^\ue200\ue201\n]*)(?:\ue201|\\Z)|\ue200([^\ue200\ue201]*)\ue201")
_CITATION = re.compile(r"【[^【】†\n]{1,40}†[^【】\n]{0,300}】|[\ue200-\ue206]")


def _conversation(found: dict[str, Any]) -> Conversation | None:
    if not isinstance(nodes := found.get("mapping"), dict):
        return None
    parents = {name: part(nodes, name).get("parent") for name in nodes}
    messages = {name: one for name, node in nodes.items() if (one := part(node, "message"))}
    times = {name: message.get("create_time") for name, message in messages.items()}
    shown = shown_branch(parents, found.get("current_node"), times)
    kept = [_message(name, messages[name]) for name in shown if name in messages]
    # The same fields name a custom GPT. Nothing in the export gives a project's name.
    owners = (found.get("gizmo_id"), found.get("conversation_template_id"))
    return Conversation(
        id=found.get("conversation_id") or found.get("id"),
        title=found.get("title"),
        project=next((one for one in owners if isinstance(one, str) and one[:4] == "g-p-"), None),
        time=found.get("create_time"),
        messages=kept,
        replaced=len(messages) - len(kept),
    )


def _message(name: str, message: dict[str, Any]) -> Message:
    role, content = part(message, "author").get("role"), part(message, "content")
    is_speech = (
        role in ("user", "assistant")
        # Anything else is a call to a tool, such as `bio`, which writes ChatGPT's memory.
        and message.get("recipient") in (None, "all")
        and message.get("channel") not in ("analysis", "commentary")
        and content.get("content_type") in (None, "text", "multimodal_text")
        and not any(map(part(message, "metadata").get, _HIDDEN))
    )
    if not is_speech:
        return Message(name, "", [], message.get("create_time"))
    texts = [text for one in items(content, "parts") if isinstance(text := _text(one), str)]
    if role == "assistant":
        texts = [without_citations(text) for text in texts]
    return Message(name, str(role), texts, message.get("create_time"))


def _text(one: Any) -> Any:
    if isinstance(one, dict) and one.get("content_type") in ("audio_transcription", "text"):
        return one.get("text")
    return one


def without_citations(text: str) -> str:
    """Remove the markers that OpenAI's apps draw as sources, pictures and cards."""
    return _CITATION.sub("", _WIDGET.sub(_widget_text, text))


def _widget_text(widget: re.Match[str]) -> str:
    """Return the text to keep from a widget: a name or a link, which is part of its sentence."""
    kind, first, second, *_ = f"{widget[1] or widget[2] or ''}\ue202\ue202".split("\ue202")
    if kind.endswith("entity"):
        match parse(first):
            case [_, str(name), *_] | [str(name)]:
                return name
            case None:
                return first
    if kind in ("url", "link", "link_title", "video"):
        return f"{first} ({second})" if second.startswith("http") else first
    return ""


READER = Export(
    "chatgpt",
    signs=(r'"mapping"\s*:\s*\{\s*"[^"]*"\s*:\s*\{', r'"author"\s*:\s*\{', r'"parent"\s*:'),
    conversation=_conversation,
    others={
        "user.json": r'"chatgpt_plus_user"|"id"\s*:\s*"user-',
        "user_settings.json": r'"user_id"\s*:\s*"user-',
        "message_feedback.json": '"conversation_id"',
        "model_comparisons.json": '"conversation_id"',
        "shared_conversations.json": '"conversation_id"',
        "group_chats.json": '"chats"',
    },
).reader()
