"""Work an answer out once for each module, trace or file."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, Protocol, TypeVar, cast

Query = TypeVar("Query", bound=Callable[..., Any])
_NOT_ASKED = object()


class Store(Protocol):
    """Where answers are kept between runs: a `DiskStore`, or a dict in a process that lives long."""

    def get(self, name: str, /) -> Any: ...

    def __setitem__(self, name: str, content: Any, /) -> None: ...


def remembered(query: Query) -> Query:
    """The answer is kept on the first argument. An `lru_cache` would keep whole analysed projects alive."""

    @wraps(query, updated=())
    def ask(subject: Any, *details: object) -> Any:
        try:
            answers = subject._answers
        except AttributeError:
            answers = vars(subject)["_answers"] = {}
        if (answer := answers.get(key := (query, details), _NOT_ASKED)) is _NOT_ASKED:
            answer = answers[key] = query(subject, *details)
        return answer

    return cast(Query, ask)
