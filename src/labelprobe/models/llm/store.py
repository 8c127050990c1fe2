"""The reply store: every answer that was paid for, under a hash of what was asked."""

import json
import math
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from platformdirs import user_cache_path

from labelprobe.errors import UserError, first_line
from labelprobe.metrics.verdicts import Status
from labelprobe.terminal import say

NOT_ANSWERS = ("failed", "too_long")
"""The statuses of replies that are not stored.

They say nothing of the model, and may go away once the network or the server's context is mended.
"""
EMPTY = "The reply was empty."
"""The reason that a failed reply gives where the server wrote nothing."""
LEAST_PROBABILITY = 0.01
_UNNOTED = 0
"""Among the limits, the mark of a store that holds replies of the first release, which noted none."""
_UNSTORED_FIELDS = ("truncated", "unreadable", "stored")


@dataclass(frozen=True)
class Reply:
    """What a model gave for one request, before any parsing."""

    text: str = ""
    """The raw reply or, where there is none, the reason."""
    status: Status = "ok"
    logprobs: list[float] | None = None
    """From scoring: the log-probability of each whole answer."""
    finished: bool = True
    """False if the reply was cut off at the limit on its length."""
    model: str | None = None
    """The id that the server gave."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    truncated: bool = False
    """The row lost its end to fit the prompt."""
    unreadable: bool = False
    """Most of the text's letters are outside the model's vocabulary."""
    stored: bool = False
    """It was not paid for by this request."""

    @property
    def is_improbable(self) -> bool:
        """Whether the scored answers together are so unlikely that the model would write something else."""
        return self.logprobs is not None and sum(map(math.exp, self.logprobs)) < LEAST_PROBABILITY

    @property
    def failed_as_empty(self) -> bool:
        return self.status == "failed" and self.text == EMPTY

    @property
    def is_empty(self) -> bool:
        """Whether a server ended the reply of its own accord without a word. It may do better next time."""
        return self.status == "ok" and self.finished and not self.text.strip()


class ReplyStore:
    """Replies by key, in one SQLite file that threads and processes can share.

    The first reply that is stored under a key stands, unless it is damaged or `keeps` turns it down.
    """

    def __init__(self, folder: str | None, keeps: Callable[[Reply], bool] = lambda _: True) -> None:
        self.folder = Path(folder).expanduser() if folder else user_cache_path("labelprobe")
        self.path = self.folder / "replies.sqlite"
        self._keeps = keeps
        self._has_warned = False

    def get(self, keys: Iterable[str]) -> dict[str, Reply]:
        """The replies that are stored under any of the keys, each marked as `stored`."""
        if not self.path.exists():
            return {}
        with self._connect() as database:
            return {key: replace(reply, stored=True) for key, reply in self._read(database, keys).items()}

    def put(self, replies: Mapping[str, Reply]) -> dict[str, Reply]:
        """Store the replies that are answers. Return them all, as a later run would find them."""
        with self._connect() as database, database:
            database.execute("BEGIN IMMEDIATE")
            earlier = self._read(database, replies)
            rows = [
                (key, _dump(reply))
                for key, reply in replies.items()
                if key not in earlier and reply.status not in NOT_ANSWERS
            ]
            database.executemany("INSERT OR REPLACE INTO replies VALUES (?, ?)", rows)
        return {**replies, **earlier}

    def limits(self) -> set[int]:
        """The limits on a reply's length under which replies were stored, as far as they are known."""
        return self._noted() - {_UNNOTED}

    def has_unnoted_limits(self) -> bool:
        return _UNNOTED in self._noted()

    def _noted(self) -> set[int]:
        with self._connect() as database:
            return _limits_in(database)

    def prepare_to_write(self, limit: int | None) -> None:
        """Fail before anything is paid for that could not be kept, and note the limit on its length."""
        with self._connect() as database, database:
            database.execute("BEGIN IMMEDIATE")
            database.execute("PRAGMA user_version = 1")
            limits = _limits_in(database) | ({limit} if limit else set())
            database.execute("CREATE TABLE IF NOT EXISTS limits (tokens INTEGER PRIMARY KEY)")
            database.executemany("INSERT OR IGNORE INTO limits VALUES (?)", [(each,) for each in limits])

    def _read(self, database: sqlite3.Connection, keys: Iterable[str]) -> dict[str, Reply]:
        found = {}
        query = "SELECT CAST(reply AS BLOB) FROM replies WHERE key = ?"
        for key in keys:
            for (text,) in database.execute(query, (key,)).fetchall():
                try:
                    found[key] = Reply(**json.loads(text))
                except (ValueError, TypeError):
                    if not self._has_warned:
                        say(f"Warning: {self.path} has damaged replies, which are asked for again.")
                    self._has_warned = True
        return {key: reply for key, reply in found.items() if self._keeps(reply)}

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            # The default journal, unlike WAL, works in a home folder that is on a network.
            with closing(sqlite3.connect(self.path, timeout=120)) as database:
                database.execute(
                    "CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT NOT NULL)"
                )
                yield database
        except (OSError, sqlite3.Error) as error:
            raise UserError(
                f"Can't use the reply store {self.path}: {first_line(error)}. Try cache=DIR"
            ) from None


def _dump(reply: Reply) -> str:
    return json.dumps({key: value for key, value in vars(reply).items() if key not in _UNSTORED_FIELDS})


def _limits_in(database: sqlite3.Connection) -> set[int]:
    if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'limits'").fetchall():
        return {tokens for (tokens,) in database.execute("SELECT tokens FROM limits").fetchall()}
    return {_UNNOTED} if database.execute("SELECT 1 FROM replies LIMIT 1").fetchall() else set()
