"""Which of the processes under `accelerate launch` this one is."""

import os


def is_main() -> bool:
    return os.environ.get("RANK", "0") == "0"


def world_size() -> int:
    return int(os.environ.get("WORLD_SIZE", "1"))
