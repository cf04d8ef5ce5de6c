"""One number for each row, from a list, an array, or a column of `datasets` or pyarrow."""

from array import array
from collections.abc import Iterable, Iterator, Mapping, Sized
from itertools import chain, islice
from typing import Any, TypeGuard

from ._errors import Error, warn

IGNORED_LABEL = -100
_ROWS_AT_A_TIME = 10_000
# So few may be equally long by chance.
_FEW_ROWS = 3


def is_arrow(values: Any) -> bool:
    """A column with a transform is not, since only its rows know what it holds."""
    format = getattr(getattr(values, "source", None), "format", None)
    is_of_a_dataset = hasattr(values, "column_name") and format is not None and format["type"] != "custom"
    return is_of_a_dataset or (hasattr(values, "to_pylist") and hasattr(values, "type"))


def is_column(values: Any) -> bool:
    return is_arrow(values) or hasattr(values, "column_name")


def refuse_a_table(values: Any, input: str) -> None:
    if hasattr(values, "column_names"):
        raise Error(f"This is a whole dataset, with {values.column_names}.", "Give one column of it.", input)
    if hasattr(values, "column_name") and not isinstance(values, Sized):
        raise Error("This column is streamed.", "Give a list of its rows' lengths, or of a sample's.", input)


def lengths(values: Any) -> list[Any]:
    """A row of token ids stands for its length, and a row of a dataset's mask for its sum."""
    if not is_arrow(values):
        rows = iter(_rows(values, "lengths"))
        start = list(islice(rows, 1))
        found, first = [len(row) if _is_row(row) else row for row in chain(start, rows)], next(iter(start), None)
        if _is_row(first) and (any(map(_is_row, first)) or set(found) == {1}):
            raise Error("Each row has one dimension too many.", "Flatten the rows, or give their lengths.", "lengths")
        return _doubting_padding(found) if _is_row(first) else found
    from pyarrow import compute

    found, has_rows, is_mask = [], False, "mask" in getattr(values, "column_name", "")
    for chunk in _chunks(values):
        has_rows = _holds_rows(chunk)
        if has_rows and is_mask:
            found += _count_other_than(0, chunk)
        else:
            found += (compute.list_value_length(chunk) if has_rows else chunk).to_pylist()
    return _doubting_padding(found) if has_rows and not is_mask else found


def _doubting_padding(lengths: list[int]) -> list[int]:
    if len(lengths) > _FEW_ROWS and len(set(lengths)) == 1:
        warn([f"Every row has {lengths[0]} tokens. If they are padded, tokenize them without padding."])
    return lengths


def labels(values: Any, limit: int) -> list[Any]:
    """A row of labels stands for how many of them have a loss. Its first has none, as nothing predicts it."""
    if not is_arrow(values):
        rows = _rows(values, "labels")
        return [sum(one != IGNORED_LABEL for one in _list(row[1:limit])) if _is_row(row) else row for row in rows]
    from pyarrow import compute

    found = []
    for chunk in _chunks(values):
        if _holds_rows(chunk):
            found += _count_other_than(IGNORED_LABEL, compute.list_slice(chunk, 1, max(limit, 2)))
        else:
            found += chunk.to_pylist()
    return found


def whole_numbers(numbers: list[Any], input: str) -> "array[int]":
    try:
        return array("I", numbers)
    except (TypeError, OverflowError):
        return array("I", (_whole(number, index, input) for index, number in enumerate(numbers)))


def _whole(number: Any, index: int, input: str) -> int:
    number = _list(number)
    if isinstance(number, int | float) and 0 <= number < 2**32 and number == int(number):
        return int(number)
    problem = f"The item at index {index} is {number!r:.40}."
    raise Error(problem, "Give each row's tokens, or their number. Tokenize text first.", input)


def _rows(values: Any, input: str) -> Iterable[Any]:
    refuse_a_table(values, input)
    rows = _list(values)
    if isinstance(rows, str | bytes | Mapping | set) or not isinstance(rows, Iterable):
        advice = "Give a list, an array or a dataset's column, with an item for each sequence."
        raise Error(f"A {type(rows).__name__} has no rows in order.", advice, input)
    return rows


def _list(values: Any) -> Any:
    return values.tolist() if hasattr(values, "tolist") else values


def _is_row(item: Any) -> TypeGuard[Any]:
    if type(item) is int:
        return False
    return isinstance(item, Sized) and not isinstance(item, str | Mapping) and getattr(item, "ndim", 1) > 0


def _chunks(values: Any) -> Iterator[Any]:
    """In the dataset's present order, and with no Python object made for a token."""
    if hasattr(values, "column_name"):
        dataset = values.source.with_format("arrow", columns=[values.column_name])
        for table in dataset.select_columns(values.column_name).iter(_ROWS_AT_A_TIME):
            yield from table.column(0).chunks
    else:
        yield from getattr(values, "chunks", [values])


def _holds_rows(chunk: Any) -> bool:
    return hasattr(chunk.type, "value_field")


def _count_other_than(value: int, rows: Any) -> list[int]:
    import numpy
    from pyarrow import compute

    sizes = compute.list_value_length(rows).fill_null(0).to_numpy()
    totals = numpy.concatenate([[0], numpy.cumsum(rows.flatten().to_numpy(zero_copy_only=False) != value)])
    return list(numpy.diff(totals[numpy.cumsum(sizes)], prepend=0).tolist())
