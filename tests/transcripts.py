"""Invented transcripts, in the shapes that the hosts write."""

import itertools
import json
import random

MODEL = "claude-sonnet-4-20250514"
KEY = "sk-" + "abcdefghij" * 2 + "." + "klmnopqrst" * 2

_ids = itertools.count(1)


def claude(kind, content, *, message=None, **more):
    number = next(_ids)
    return {
        "type": kind,
        "uuid": f"00000000-0000-4000-8000-{number:012}",
        "sessionId": "s1",
        "timestamp": f"2026-06-01T10:{number // 60 % 60:02}:{number % 60:02}.000Z",
        "cwd": "/home/robin/shop",
        "version": "2.1.0",
        "message": {"role": kind, "content": content, **(message or {})},
        **more,
    }


def reply(text, call, output=5, usage=None, **more):
    counts = {"input_tokens": 10, "output_tokens": output, **(usage or {})}
    content = [{"type": "text", "text": text}] if isinstance(text, str) else text
    return claude(
        "assistant", content, message={"id": call, "model": MODEL, "usage": counts}, **more
    )


def append(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(line, separators=(",", ":")) + "\n" for line in lines)
    return path


def working_session(chance: random.Random, session: str, size: int):
    """About `size` bytes of a session of coding, most of which is the output of tools."""
    words = [f"word{n}" for n in range(3000)]

    def prose(count):
        return " ".join(chance.choices(words, k=count))

    written = 0
    while written < size:
        lines = [claude("user", prose(25))]
        for step in range(6):
            call = f"msg_{chance.getrandbits(96):x}"
            usage = {
                "cache_read_input_tokens": chance.randrange(90_000),
                "cache_creation_input_tokens": chance.randrange(3000),
            }
            ids = {"requestId": f"req_{call}"}
            tool = [{"type": "tool_use", "id": "t", "name": "Read", "input": {"path": prose(1)}}]
            output = prose(50) * chance.randrange(1, 30)
            lines += [
                reply(prose(60) if step % 2 else [{"type": "thinking"}], call, 1, usage, **ids),
                reply(tool, call, chance.randrange(2, 900), usage, **ids),
                claude("user", [{"type": "tool_result", "content": output}], toolUseResult=output),
            ]
        for line in lines:
            written += len(json.dumps(line))
            yield line | {"sessionId": session}
