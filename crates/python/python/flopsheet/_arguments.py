"""Python's values as the command's arguments: a word is a `str`, and a file's contents are `bytes`."""

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from . import _columns
from ._errors import Error

Items = list[str | bytes]
# One word that is no number, or a line that ends as a file's name does.
_NAME = r"(?!\d+$)[^\s,(\[{]+|[^\n={]+\.(json|jsonl|csv|tsv|txt|npy|parquet|arrow|ya?ml|toml|sh|log)"


def arguments(keywords: Mapping[str, Any]) -> dict[str, bool | Items]:
    return {name: _READERS.get(name, _words)(value) for name, value in keywords.items() if value is not None}


def source(value: Any, input: str) -> str | bytes:
    """A file, a preset or a link by its name, and anything else by its contents."""
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, str):
        return value if _is_name(value) else value.encode()
    if isinstance(value, bytes):
        return value
    if hasattr(value, "columns") and hasattr(value, "to_dict"):
        value = value.to_dict("records")
    elif hasattr(value, "to_dict") and getattr(value, "name", None) == "count":
        # What value_counts() gives has the lengths in its index.
        value = value.to_dict()
    if isinstance(value, Mapping):
        value = {key.item() if hasattr(key, "item") else key: one for key, one in value.items()}
    try:
        return json.dumps(value, default=_plain).encode()
    except TypeError as fault:
        raise Error(f"{fault}.", "Give a file's name, its text, or lists and dicts of numbers.", input) from None


def model(value: Any) -> Items:
    if isinstance(value, str) and re.fullmatch(r"[\w.-]+/[\w.-]+(?<!\.json)", value) and not os.path.isfile(value):
        advice = "For a model on the Hub or in a folder, give AutoConfig.from_pretrained(name). Or give a preset."
        raise Error(f"{value} is no file.", advice, "model")
    config = getattr(value, "config", value)
    return [config.to_json_string().encode() if hasattr(config, "to_json_string") else source(value, "model")]


def lengths(value: Any) -> Items:
    if isinstance(value, list | tuple) and value and all(map(_is_name, value)):
        return [os.fsdecode(file) for file in value]
    _columns.refuse_a_table(value, "lengths")
    return [source(_columns.lengths(value) if _columns.is_column(value) else value, "lengths")]


def _is_name(value: Any) -> bool:
    if isinstance(value, str):
        return os.path.exists(value) or bool(re.fullmatch(_NAME, value))
    return isinstance(value, os.PathLike)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError(f"A {type(value).__name__} cannot be read")


def _words(value: Any) -> bool | Items:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, bool):
        return value
    is_list = isinstance(value, Iterable) and not isinstance(value, str)
    return [",".join(map(str, value)) if is_list else str(value)]


_READERS: dict[str, Callable[[Any], bool | Items]] = {
    "model": model,
    "lengths": lengths,
    "timings": lambda value: [source(value, "timings")],
    "input": lambda value: [source(value, "input")],
}
