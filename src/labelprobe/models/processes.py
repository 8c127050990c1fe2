"""Working as one of several processes under `accelerate launch`. A lone process never imports torch here."""

import os
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from labelprobe.ranks import is_main, world_size

T = TypeVar("T")
R = TypeVar("R")


def _gather(work: Callable[[], Any]) -> list[Any]:
    """Every process's result. Work that fails in one process fails in all, so none is left waiting."""
    from accelerate.utils import gather_object

    from labelprobe.models.hardware import start

    start()
    try:
        outcome = work()
    except Exception as error:
        outcome = error
    outcomes: list[Any] = gather_object([outcome])
    for result in (outcome, *outcomes):
        if isinstance(result, Exception):
            raise result
    return outcomes


def on_main(work: Callable[[], R]) -> R:
    """Do the work in the main process alone, and give every process its result."""
    if world_size() == 1:
        return work()
    result: R = _gather(lambda: work() if is_main() else None)[0]
    return result


def share_out(items: Sequence[T], work: Callable[[Sequence[T]], Sequence[R]]) -> list[R]:
    """Map `work` over the items, each done by one process. Every process gets all results, in order."""
    count = world_size()
    if count == 1:
        return list(work(items))
    mine = items[int(os.environ["RANK"]) :: count]
    shares = _gather(lambda: list(work(mine)) if mine else [])
    return [shares[i % count][i // count] for i in range(len(items))]
