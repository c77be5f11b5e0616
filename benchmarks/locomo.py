"""Reading LoCoMo (Maharana et al., ACL 2024; CC BY-NC 4.0) from a path that you give."""

import json
import re
import sys
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

_TURN_ID = re.compile(r"D\d+:\d+")


@dataclass
class Conversation:
    #: By session: each turn as a message for memory.add_messages.
    sessions: dict[str, list[dict[str, str]]]
    #: The authors' observation sentences, for memory.remember. `source` names the turns cited.
    facts: list[dict[str, str]]
    #: Categories 1 to 4: the question, its category, and the turns that are its evidence.
    questions: list[tuple[str, int, set[str]]]


def turns_in(text: str) -> set[str]:
    return set(_TURN_ID.findall(text))


def read(path: Path) -> list[Conversation]:
    if not path.is_file():
        print(f"Skipped: there is no LoCoMo file at {path}.")
        sys.exit(0)
    return [_conversation(sample) for sample in json.loads(path.read_text(encoding="utf-8"))]


def _conversation(sample: dict) -> Conversation:
    found, talk = Conversation({}, [], []), sample["conversation"]
    for name in (name for name in talk if re.fullmatch(r"session_\d+", name)):
        at = datetime.strptime(talk[f"{name}_date_time"], "%I:%M %p on %d %B, %Y").isoformat() + "Z"
        found.sessions[name] = [
            {
                "speaker": turn["speaker"],
                "text": f"{turn['text']} {turn.get('blip_caption', '')}".strip(),
                "occurred_at": at,
                "source": turn["dia_id"],
            }
            for turn in talk[name]
        ]
        for observations in sample["observation"].get(f"{name}_observation", {}).values():
            for text, cited in observations:
                source = " ".join(sorted(turns_in(str(cited))))
                found.facts.append({"text": text, "occurred_at": at, "source": source})
    known = {message["source"] for messages in found.sessions.values() for message in messages}
    for item in sample["qa"]:
        if item["category"] <= 4 and (evidence := turns_in(" ".join(item["evidence"])) & known):
            found.questions.append((item["question"], item["category"], evidence))
    return found
