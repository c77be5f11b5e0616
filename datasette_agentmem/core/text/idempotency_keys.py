"""What an idempotency key may be. A remote client checks it without importing the gate."""

import re

from ..errors import InvalidInput

MAX_KEY_CHARS = 255


def check_key(key: object) -> None:
    if not (isinstance(key, str) and re.fullmatch(rf"[!-~][ -~]{{0,{MAX_KEY_CHARS - 1}}}", key)):
        raise InvalidInput(
            f"An idempotency key is 1 to {MAX_KEY_CHARS} printable ASCII characters.",
            hint="A UUID works well.",
        )
