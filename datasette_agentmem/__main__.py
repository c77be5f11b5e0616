"""The `agentmem` program."""

import gc
import os


def main() -> None:
    # Most commands spend longer importing than working. Collecting garbage among the objects
    # that imports make, and pydantic's search of every installed package, are a third of that.
    gc.set_threshold(200_000)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    from .cli import cli

    try:
        cli(prog_name="agentmem")
    finally:
        gc.freeze()


if __name__ == "__main__":
    main()
