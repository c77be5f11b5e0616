"""`memory.add_messages` with the lists that are sent to models."""

import pytest
from pydantic import BaseModel
from support import refused


@pytest.fixture
def stored(sql):
    return lambda: sql("select speaker, text from messages order by id")


def chat(words):
    """Turns by the user and the assistant in turn."""
    roles = ("user", "assistant")
    return [{"role": roles[n % 2], "content": word} for n, word in enumerate(words.split())]


CALL = {"id": "c1", "type": "function", "function": {"name": "weather", "arguments": "{}"}}
LISTS = {
    "openai chat": [
        {"role": "system", "content": "Be brief."},
        {"role": "developer", "content": [{"type": "text", "text": "Be kind."}]},
        {
            "role": "user",
            "name": "sam",
            "content": [
                {"type": "text", "text": "Is it raining?"},
                {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}},
            ],
        },
        {"role": "assistant", "content": None, "tool_calls": [CALL], "refusal": None},
        {"role": "assistant", "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "c1", "content": "rain"},
        {"role": "assistant", "content": "It is.", "annotations": [], "audio": None},
    ],
    "openai responses": [
        {"role": "user", "content": [{"type": "input_text", "text": "Is it raining?"}]},
        {"type": "reasoning", "summary": [], "content": [{"type": "text", "text": "Hm."}]},
        {"type": "function_call", "call_id": "c1", "name": "weather", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c1", "output": "rain"},
        {"id": "c1", "type": "message", "role": "assistant", "status": "completed"}
        | {"content": [{"type": "output_text", "text": "It is.", "annotations": []}]},
    ],
    "anthropic": [
        {"role": "user", "content": "Is it raining?"},
        {
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "Hm.", "signature": "x"},
                {"type": "tool_use", "id": "c1", "name": "weather", "input": {}},
            ],
        },
        {"role": "user", "content": [{"type": "tool_result", "content": "rain"}]},
        {"role": "assistant", "content": [{"type": "text", "text": "It is.", "citations": None}]},
    ],
    "gemini": [
        {"role": "user", "parts": [{"text": "Is it raining?"}]},
        {"role": "user", "parts": [{"function_response": {"name": "weather"}, "text": None}]},
        {"role": "model", "parts": [{"text": "Hm.", "thought": True}, {"text": "It is."}]},
    ],
}


@pytest.mark.parametrize("messages", LISTS.values(), ids=LISTS)
def test_only_speech_is_stored_and_only_once(agent, stored, messages):
    for end in range(len(messages) + 1):
        agent.add_messages("s", messages[:end])
    again = {"operation": "memory.add_messages", "args": {"session": "s", "messages": messages}}
    assert agent.batch([again])["results"][0]["skipped"] == len(messages)
    assert stored() == [("user", "Is it raining?"), ("assistant", "It is.")]


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        (["yes ok", "yes ok yes ok", "yes ok yes ok yes"], "yes ok yes ok yes"),
        (["a b yes ok", "yes ok c d", "c d yes ok"], "a b yes ok c d yes ok"),
        (["a b c d e f", "a b e f g h"], "a b c d e f g h"),
        (["yes a", "b c", "yes d", "yes e"], "yes a b c yes d yes e"),
        (["a b c d", "a b c e", "a b c e f g"], "a b c d e f g"),
        (["a b c d", "a b", "a b c d"], "a b c d"),
    ],
    ids=["growing", "window", "middle trimmed", "only new turns", "regenerated", "late retry"],
)
def test_turns_are_known_by_their_place(agent, stored, sent, kept):
    for words in sent:
        agent.add_messages("s", chat(words))
    assert [text for _, text in stored()] == kept.split()


def test_each_session_has_its_own_turns(agent):
    assert [agent.add_messages(name, chat("hi hello"))["added"] for name in "ab"] == [2, 2]


def test_forgotten_and_edited_turns_do_not_come_back(agent, owner, stored):
    agent.add_messages("s", chat("yes a yes b"))
    owner.forget(1)
    owner.call("memory.update", id=2, text="A")
    agent.add_messages("s", chat("yes a yes b yes c"))
    assert [text for _, text in stored()] == ["A", "yes", "b", "yes", "c"]


def test_what_we_injected_is_not_speech(agent, stored):
    agent.remember("The boiler is serviced every March.")
    prompt = "When is the boiler serviced?"
    briefing, context = agent.brief()["text"], agent.context(prompt)["text"]
    assert all("March" in text for text in (briefing, context))
    first = [{"role": "user", "content": text} for text in (briefing, f"{context}\n\n{prompt}")]
    agent.add_messages("s", first)
    agent.add_messages("s", [{"role": "user", "content": prompt}])
    agent.add_messages("t", [{"speaker": "Sam", "text": f"{prompt}\n\n{context}"}])
    assert stored() == [("user", prompt), ("Sam", prompt)]


def test_an_sdks_own_objects_are_read(agent, stored):
    class Block(BaseModel):
        type: str = "text"
        text: str

    agent.add_messages("s", [{"role": "assistant", "content": [Block(text="Hello.")]}])
    assert stored() == [("assistant", "Hello.")]


def test_long_paste_does_not_block_the_conversation(agent, stored):
    messages = [{"role": "user", "content": "log line " * 25_000}]
    assert [agent.add_messages("s", messages)["added"] for _ in range(2)] == [1, 0]
    assert sum(len(text) for _, text in stored()) > 224_990


def test_secret_in_content_is_redacted(agent, stored):
    reply = agent.add_messages("s", [{"role": "user", "content": "Use ghp_" + "a1B2c3" * 6}])
    assert (reply["redacted"], stored()) == (1, [("user", "Use [redacted]")])


@pytest.mark.parametrize(
    ("message", "problem"),
    [
        ({"speaker": "Sam"}, "text is required"),
        ({"speaker": "Sam", "txt": "Hi"}, "unknown argument 'txt'"),
        ({"role": "user", "contents": "Hi"}, "content is required"),
        ({"role": "user", "content": 7}, "content must be text"),
        ({"role": ["user"], "content": "Hi"}, "role must be text"),
    ],
)
def test_mistakes_are_named(agent, message, problem):
    assert problem in refused("invalid_input", agent.add_messages, "s", [message])


def test_a_private_part_is_not_stored_in_either_shape(agent, sql):
    agent.add_messages("a", [{"text": "Book it <private>for the clinic</private> please"}])
    agent.add_messages("b", [{"role": "user", "content": "Soon <private>very"}])
    assert [text.strip() for (text,) in sql("select text from messages order by id")] == [
        "Book it please",
        "Soon",
    ]
