"""Rewording an import's messages for the page, which has form fields in place of flags."""

import re

from ...core.storage.store import Store
from ...core.text.quoting import visible
from ...transfer.uploads.folders import without_folder

_REWORDED = {
    r"It can be: a zip archive; .*?\. (?=If it is a table)": "",
    r"Put owner_emails = .* --me ADDRESS\.": "Enter yours under “Your addresses”.",
    r"import again with --dates dmy or --dates mdy": "choose the order of dates",
    r", as in:? --map \"[^\"]*\"": ", under “Columns”",
    r", which --map can read": "",
    r", as in --encoding (\w+)": r" under “Encoding”, such as \1",
    r"--encoding": "the encoding",
    r"with --table": "under “Sheet or table”",
    r"--table SHEET": "naming it under “Sheet or table”",
    r"; to import one anyway, name it by itself": "",
    r"Name the files themselves: .*": "Upload the file that you want by itself.",
    r"Use `agentmem restore`\.": "A backup is restored on the server, and cannot be imported.",
    r"Run `agentmem export` on its home .*": "Upload an export of it instead.",
}


def in_page_words(store: Store, text: str) -> str:
    for pattern, words in _REWORDED.items():
        text = re.sub(pattern, words, text)
    return file_name(store, text)


def file_name(store: Store, text: str) -> str:
    return visible(without_folder(store, text))
