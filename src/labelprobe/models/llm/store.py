"""The reply store: every answer that was paid for, under a hash of what was asked."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from platformdirs import user_cache_path

from labelprobe.errors import UserError, first_line
from labelprobe.metrics.verdicts import Status

NOT_ANSWERS = ("failed", "too_long")
"""The statuses of replies that are not stored.

They say nothing of the model, and may go away once the network or the server's context is mended.
"""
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


class ReplyStore:
    """Replies by key, in one SQLite file that threads and processes can share.

    The first reply that is stored under a key stands.
    """

    def __init__(self, folder: str | None) -> None:
        self.folder = Path(folder).expanduser() if folder else user_cache_path("labelprobe")
        self.path = self.folder / "replies.sqlite"

    def get(self, keys: Iterable[str]) -> dict[str, Reply]:
        """The replies that are stored under any of the keys, each marked as `stored`."""
        if not self.path.exists():
            return {}
        with self._connect() as database:
            return {key: replace(reply, stored=True) for key, reply in _read(database, keys)}

    def put(self, replies: Mapping[str, Reply]) -> dict[str, Reply]:
        """Store the replies that are answers. Return them all, as a later run would find them."""
        rows = [(key, _dump(reply)) for key, reply in replies.items() if reply.status not in NOT_ANSWERS]
        with self._connect() as database:
            with database:
                database.executemany("INSERT OR IGNORE INTO replies VALUES (?, ?)", rows)
            return {**replies, **dict(_read(database, replies))}

    def check_writable(self) -> None:
        """Fail before anything is paid for that could not be kept."""
        with self._connect() as database:
            database.execute("PRAGMA user_version = 1")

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
    return json.dumps({key: value for key, value in asdict(reply).items() if key not in _UNSTORED_FIELDS})


def _read(database: sqlite3.Connection, keys: Iterable[str]) -> Iterator[tuple[str, Reply]]:
    for key in keys:
        for (text,) in database.execute("SELECT reply FROM replies WHERE key = ?", (key,)).fetchall():
            yield key, Reply(**json.loads(text))
