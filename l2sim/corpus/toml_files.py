"""The one reader of settings files: profiles and studies, in TOML."""

import tomllib
from collections.abc import Mapping
from typing import Any

from l2sim.corpus.columns import column_name
from l2sim.runtime.errors import InputError, located
from l2sim.runtime.files import StrPath, read_text


def read_toml(path: StrPath, kind: str) -> dict[str, Any]:
    text = read_text(path)
    with located(str(path)):
        try:
            return plain_keys(tomllib.loads(text))
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"not a TOML {kind}: {error}") from None


def plain_keys(table: Mapping[str, Any]) -> dict[str, Any]:
    """Keys are read as a table's headers are: in any case, and with `-` or a space for `_`."""
    plain: dict[str, Any] = {}
    for key, value in table.items():
        if column_name(key) in plain:
            raise InputError(f"the key {key!r} is given twice, in different spellings")
        plain[column_name(key)] = value
    return plain
