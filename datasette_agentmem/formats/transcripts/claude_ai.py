"""Claude.ai's data export."""

import re
from typing import Any

from ..lenient_json import items, part
from .chat_exports import Conversation, Export, Message, shown_branch
from .speech import label

_SPEAKERS = {"human": "user", "user": "user", "assistant": "assistant"}
#: The parent of a conversation's first message, and of each edit of it.
_ROOT = "00000000-0000-4000-8000-000000000000"
_NOT_SPEECH = re.compile(
    r"(?:```\n)?This block is not supported on your current device yet\.(?:\n```)?"
    r"|<antThinking>.*?(?:</antThinking>|\Z)|</?antArtifact\b[^<>]*>",
    re.DOTALL,
)


def _conversation(found: dict[str, Any]) -> Conversation | None:
    if not isinstance(found.get("chat_messages"), list):
        return None
    messages = {
        label(one.get("uuid")) or f"message {number}": one
        for number, one in enumerate(items(found, "chat_messages"), 1)
        if isinstance(one, dict)
    }
    parents, previous = {}, None
    for name, message in messages.items():
        # Older exports name no parents, and then each message follows the one before.
        parent = label(message.get("parent_message_uuid"))
        parents[name] = parent if parent in messages or parent == _ROOT else previous
        previous = name
    times = {name: message.get("created_at") for name, message in messages.items()}
    shown = shown_branch(parents, found.get("current_leaf_message_uuid"), times)
    return Conversation(
        id=found.get("uuid"),
        title=found.get("name"),
        project=part(found, "project").get("name") or found.get("project_uuid"),
        time=found.get("created_at"),
        messages=[_message(name, messages[name]) for name in shown],
        replaced=len(messages) - len(shown),
    )


def _message(name: str, message: dict[str, Any]) -> Message:
    sender = label(message.get("sender") or message.get("role")) or ""
    speaker = _SPEAKERS.get(sender.lower(), "")
    # `text` joins all the blocks, including thinking, so it is only a fallback.
    blocks = items(message, "content") or [{"type": "text", "text": message.get("text")}]
    texts = [
        _NOT_SPEECH.sub("", block["text"]) if speaker == "assistant" else block["text"]
        for block in blocks
        if speaker and isinstance(block, dict) and isinstance(block.get("text"), str)
        if block.get("type") in ("text", "voice_note")
    ]
    return Message(name, speaker, texts, message.get("created_at"))


READER = Export(
    "claude-ai",
    signs=(r'"chat_messages"\s*:\s*\[', r'"uuid"\s*:'),
    conversation=_conversation,
    others={
        "users.json": r'(?s)\A(?=.*"uuid")(?=.*"full_name")(?=.*"email_address")',
        "projects.json": '"prompt_template"|"is_starter_project"',
        "projects/*.json": '"prompt_template"|"is_starter_project"',
        "memories.json": '"conversations_memory"|"project_memories"|"account_uuid"',
    },
).reader()
