"""Running many explainers side by side, so that their small requests to the model make large batches.

shap calls the model from deep inside its own loop, so each explainer needs a stack of its own: a thread. Only
one runs at a time, and in a fixed order, which keeps results repeatable and several processes in step.
"""

from collections.abc import Callable, Sequence
from queue import SimpleQueue
from threading import Thread
from typing import Any, Generic, TypeVar

import numpy as np

Question = TypeVar("Question")
Answer = TypeVar("Answer")
Result = TypeVar("Result")
Ask = Callable[[list[Question]], list[Answer]]
"""A function that gives an answer to each of some questions."""


class _AbandonedError(Exception):
    """Unwinds a task whose questions will get no answers."""


class _Task(Generic[Question, Answer, Result]):
    """One piece of work in a thread of its own, which pauses whenever it has questions."""

    result: Result

    def __init__(self, work: Callable[[Ask[Question, Answer]], Result]) -> None:
        self.questions: list[Question] | None = []
        """What it waits to have answered; None once it has finished."""
        # shap breaks ties with numpy's global generator, of which each task gets a state of its own.
        self._random_state: Any = np.random.RandomState(0).get_state()
        self._inbox: SimpleQueue[list[Answer] | None] = SimpleQueue()
        self._outbox: SimpleQueue[Any] = SimpleQueue()
        Thread(target=self._run, args=(work,), daemon=True).start()

    def resume(self, answers: list[Answer]) -> None:
        """Hand the task its answers, and wait until it asks again or finishes. Its errors are raised here."""
        np.random.set_state(self._random_state)
        self._inbox.put(answers)
        outcome = self._outbox.get()
        self._random_state = np.random.get_state()
        if isinstance(outcome, BaseException):
            raise outcome
        self.questions = outcome

    def abandon(self) -> None:
        """End the task's thread, if it is still waiting for answers."""
        self._inbox.put(None)

    def _run(self, work: Callable[[Ask[Question, Answer]], Result]) -> None:
        try:
            self._wait()
            self.result = work(self._ask)
            self._outbox.put(None)
        except BaseException as error:
            self._outbox.put(error)

    def _ask(self, questions: list[Question]) -> list[Answer]:
        self._outbox.put(questions)
        return self._wait()

    def _wait(self) -> list[Answer]:
        answers = self._inbox.get()
        if answers is None:
            raise _AbandonedError
        return answers


def in_lockstep(
    works: Sequence[Callable[[Ask[Question, Answer]], Result]], answer: Ask[Question, Answer]
) -> list[Result]:
    """Run the works side by side, and return the result of each.

    In each round, `answer` gets the questions of all of them, in the calling thread.
    """
    tasks = [_Task(work) for work in works]
    random_state = np.random.get_state()
    try:
        while True:
            waiting = [(task, task.questions) for task in tasks if task.questions is not None]
            if not waiting:
                return [task.result for task in tasks]
            all_questions = [question for _, questions in waiting for question in questions]
            answers = iter(answer(all_questions))
            for task, questions in waiting:
                task.resume([next(answers) for _ in questions])
    finally:
        np.random.set_state(random_state)
        for task in tasks:
            task.abandon()
