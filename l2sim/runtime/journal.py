"""Keeps a batch's finished results on disk in order, so that a killed run goes on from the last one."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from l2sim.runtime.files import json_line, read_json_lines

if TYPE_CHECKING:
    from pydantic import TypeAdapter

JOURNAL = ".progress.jsonl"

Result = TypeVar("Result")


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.count = 0
        with path.open("a+b") as file:
            file.seek(0)
            whole = 0
            for line in file:
                if not _is_whole(line):
                    break
                whole, self.count = whole + len(line), self.count + 1
            file.truncate(whole)

    def extend(self, records: Iterable[dict]) -> None:
        with self.path.open("a", encoding="utf-8", newline="\n") as file:
            for record in records:
                file.write(json_line(record))
                file.flush()
                self.count += 1

    def resumed(self, kind: "TypeAdapter[Result]", work: Callable[[int], Iterable[Result]]) -> Iterator[Result]:
        """The results that were kept, and then those of `work`, which is told how many to skip."""
        yield from map(kind.validate_python, self)
        for result in work(self.count):
            self.extend([kind.dump_python(result)])
            yield result

    def __iter__(self) -> Iterator[dict]:
        return read_json_lines(self.path)


class Memo:
    """Work that need not be done again after a kill, in any order. Values are plain JSON."""

    def __init__(self, path: Path) -> None:
        self._journal = Journal(path)
        self._earlier = {record["key"]: record["value"] for record in self._journal}
        self.is_replaying = bool(self._earlier)
        """True until the first new piece of work."""

    def recall(self, key: str, work: Callable[[], Any]) -> Any:
        if key in self._earlier:
            return self._earlier[key]
        self.is_replaying = False
        self._journal.extend([{"key": key, "value": (value := work())}])
        return value


def _is_whole(line: bytes) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return line.endswith(b"\n")
