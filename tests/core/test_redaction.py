"""Which text is taken for a secret. Every key here is made up as the test runs."""

import json
import random
import string
from pathlib import Path

import pytest

from datasette_agentmem.core.text import redaction
from datasette_agentmem.core.text.redaction import MARK, redact

SHAPES = json.loads(Path(redaction.__file__).with_name("key_shapes.json").read_text())["shapes"]
HEX = "0123456789abcdef"


def made_up(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


@pytest.mark.parametrize(
    ("before", "length", "after"),
    [
        ("Fireworks uses fw_", 24, ""),
        ("Notion uses ntn_", 46, ""),
        ("| Weather API key | ", 32, " |"),
    ],
)
def test_the_key_is_not_stored(agent, before, length, after):
    stored = agent.remember(before + made_up(length) + after)
    text = agent.call("memory.get", id=stored["id"])["text"]
    assert (stored["redacted"], text.endswith(MARK + after)) == (1, True)


def test_every_shape_is_redacted_whole():
    assert len(SHAPES) > 200
    for prefix, (_, least, _) in (SHAPES | redaction._MORE_SHAPES).items():
        kept = redact(f"Use {prefix}{made_up(least)}.").removesuffix(f"{MARK}.")
        assert f"Use {prefix}".startswith(kept), prefix


@pytest.mark.parametrize(
    "key",
    [
        "shpat_" + made_up(32, HEX),
        "dapi" + made_up(32, HEX),
        "api_org_" + made_up(34, string.ascii_letters),
        "pat" + made_up(14) + "." + made_up(64, HEX),
        "re_" + made_up(8) + "_" + made_up(24),
        "lsv2_pt_" + made_up(32, HEX) + "_" + made_up(10, HEX),
        "dp.pt." + made_up(43),
        "ntn_" + made_up(60),
    ],
    ids=lambda key: key[:4],
)
@pytest.mark.parametrize(
    "around", ["{}", "密钥是{}。", "https://example.com/?k={}&x=1", "a\\n{0}, ({0})", "MY_{}"]
)
def test_a_key_is_found_wherever_it_stands(key, around):
    assert redact({"a": [around.format(key)]}) == {"a": [around.format(MARK)]}


@pytest.mark.parametrize(
    "around",
    [
        "| **Access token**          | `{}` |",
        "|password|{}|",
        "API key (staging): {}",
        "Weather API key - {}",
        "token -> {}",
        "Client secret — {}",
    ],
)
def test_a_value_that_is_called_a_key(around):
    assert redact(around.format(made_up(32))) == around.format(MARK)


@pytest.mark.parametrize(
    "text",
    [
        "https://example.com/al-jazeera-on-the-state-of-sport-3f2a9c1d8e7b6",
        "https://example.com/eyewear/collections/summer/3f2a9c1d8e7b6a5f4e3d2c1b0a9f8e7d",
        "ext_modules/build/temp.linux-x86_64-cpython-311/3f2a9c1d8e7b6a5f4e3d2c1b0a9f8e7d.o",
        "s.removeAllEventListenersX() and lip_syncAnimationControllerFactory",
        "fw_update_scheduler_configuration_v2 and secret_santa_participants_for_the_office_2026",
        "The primer is ACCA" + made_up(16, "ACGT") + " in ATAT" + made_up(120, "ACGT"),
        "Commit 4b1d" + made_up(36, HEX) + ", digest sha256:4b1d" + made_up(60, HEX),
        "Payment pi_" + made_up(24) + ", refund re_" + made_up(24) + ", msg_" + made_up(24),
        "https://docs.google.com/document/d/1" + made_up(43) + "/edit",
        "| API key | stored-in-the-password-manager |",
        "| Token | Count |\n|---|---|\n| input | 1234567890123456789 |",
    ],
    ids=lambda text: text[:24],
)
def test_names_ids_and_addresses_are_kept(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "piece", ["pa-", "lip_", "ATAT1a1-", "BSA1a1a-", "token | ", "sk-", "eyJ-"]
)
def test_a_key_is_found_after_a_long_run_of_false_starts(piece):
    """If each start were followed to the end of the run, this would take many minutes."""
    assert redact(f"{piece * 50_000}! fw_{made_up(24)}").endswith(f"! {MARK}")
