"""Reads the rows of JSON and CSV files. An invalid row is yielded as a RowError."""

import csv
import itertools
import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self, TextIO

from lucenepy.index.writing.document_validator import MAX_DOCUMENT_CHARACTERS

type Row = dict[str, Any] | ValueError

_DELIMITERS = ",;\t|"
_MAX_HEADER_LINES = 30  # the header must be within this many lines
_JSON_PADDING = "\ufeff\x1a \t\n"
_QUOTED_CELL = re.compile(r'"(?:[^"]|"")*+("?)')  # the group is empty if the cell is not closed
_CLOSING_CELL = re.compile(r'(?:[^"]|"")*+"(?:\t|$)')
_SENTENCE_END = tuple(f'{mark}"' for mark in ".,!?…—-")


class RowError(ValueError):
    """An error that affects one row, whose source `text` may be known."""

    def __init__(self, message: str, text: str = "") -> None:
        super().__init__(message)
        self.text = text


class _JsonFloat(float):
    """A number such as 1.10, whose string is its JSON literal, so that distinct ids stay distinct."""

    _literal: str

    def __new__(cls, literal: str) -> Self:
        self = super().__new__(cls, literal)
        self._literal = str(literal)
        return self

    def __str__(self) -> str:
        return self._literal


def _parse_float(literal: str) -> float:
    return number if repr(number := float(literal)) == literal else _JsonFloat(literal)


# orjson rejects NaN, which Python and pandas write, and rounds integers of more than 64 bits.
_JSON_DECODER = json.JSONDecoder(
    parse_float=_parse_float, parse_constant={"NaN": None, "Infinity": math.inf, "-Infinity": -math.inf}.get
)


def iterate_json_rows(text: TextIO, is_field: Callable[[str], bool], *, has_lines: bool) -> Iterator[Row]:
    """Yield the objects of `text`: one per line, or those of a single JSON value.

    If `has_lines` is true, as for the suffix .jsonl, an object cannot span lines.
    """
    is_first = True
    for line_number, line in enumerate(text, 1):
        if not (line := line.strip(_JSON_PADDING)):
            continue
        row = _parse_json_line(line, line_number)
        if is_first and (line.startswith("[") or (not has_lines and isinstance(row, ValueError))):
            value = _parse_json_document("\n" * (line_number - 1) + line + "\n" + text.read())
            yield from _iterate_json_objects(value, is_field)
        elif has_lines or isinstance(row, ValueError):
            yield row
        else:
            yield from _iterate_json_objects(row, is_field)
        is_first = False


def _parse_json_line(line: str, line_number: int) -> Row:
    try:
        value = _JSON_DECODER.decode(line)
    except (ValueError, RecursionError) as error:
        return RowError(f"line {line_number} is not JSON: {_describe_json_error(error)}", line)
    return value if isinstance(value, dict) else RowError(f"line {line_number} is not a JSON object", line)


def _parse_json_document(content: str) -> Any:
    try:
        return _JSON_DECODER.decode(content.rstrip(_JSON_PADDING))
    except (ValueError, RecursionError) as error:
        location = f"line {error.lineno}" if isinstance(error, json.JSONDecodeError) else "the file"
        raise ValueError(f"{location} is not JSON: {_describe_json_error(error)}") from None


def _describe_json_error(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"{error.msg.removesuffix(' at')} at column {error.colno}"
    return "it is nested too deeply" if isinstance(error, RecursionError) else str(error)


def _iterate_json_objects(value: Any, is_field: Callable[[str], bool]) -> Iterator[Row]:
    """Yield the items of an array, those of a wrapper such as `{"data": [...]}`, or else `value` itself."""
    if isinstance(value, dict) and not any(map(is_field, value)):
        arrays = [
            item for item in value.values() if isinstance(item, list) and item and type(item[0]) is dict
        ]
        value = arrays[0] if len(arrays) == 1 else value
    for item_number, item in enumerate(value if isinstance(value, list) else [value], 1):
        yield item if type(item) is dict else RowError(f"item {item_number} is not a JSON object", str(item))


def iterate_csv_rows(
    text: TextIO,
    is_field: Callable[[str], bool],
    report_notice: Callable[[str], object] = lambda message: None,
) -> Iterator[Row]:
    """Yield the rows after the header of the seekable `text`. `is_field` recognizes column names."""
    csv.field_size_limit(MAX_DOCUMENT_CHARACTERS)  # a cell may contain an entire book
    first_lines = list(itertools.islice(text, _MAX_HEADER_LINES))
    if not "".join(first_lines).strip():
        return
    header_index, delimiter = _find_header(first_lines, is_field)
    header_line = first_lines[header_index]
    header = _parse_column_names(header_line, delimiter)
    if duplicate_names := [name for name, count in Counter(header).items() if name and count > 1]:
        raise ValueError(f"line {header_index + 1}: duplicate column name {duplicate_names[0]!r}")
    if any(line.strip(f'{_DELIMITERS}" \n') for line in first_lines[:header_index]):
        report_notice(f"line {header_index + 1} is the header; ignored the lines above it")
    is_quoted = delimiter != "\t" or _has_quoted_cells(header_line, _read_after(text, header_index))
    row_lines: list[str] = []
    reader = csv.reader(
        _copy_lines(_read_after(text, header_index), row_lines),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    while True:
        line_number = header_index + reader.line_num + 2
        row_lines.clear()
        try:
            cells = [cell.strip().rstrip("\x1a") for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            hint = "quote a cell that contains quotes, and double the inner ones"
            yield RowError(f"line {line_number}: {error}; {hint}", "".join(row_lines))
            continue
        row = {name: cell for name, cell in itertools.zip_longest(header, cells, fillvalue="") if cell}
        if any(cells[len(header) :]) or (row and len(cells) == 1 < len(header)):
            message = f"line {line_number}: the header has {len(header)} cells, but the row has {len(cells)}"
            yield RowError(message, "".join(row_lines))
        elif row and cells != header:
            row.pop("", None)  # an unnamed column, such as a data frame's index
            yield row


def _read_after(text: TextIO, line_index: int) -> Iterator[str]:
    text.seek(0)
    return itertools.islice(text, line_index + 1, None)


def _copy_lines(lines: Iterable[str], copies: list[str]) -> Iterator[str]:
    for line in lines:
        copies.append(line)
        yield line


def _parse_column_names(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def _find_header(lines: list[str], is_field: Callable[[str], bool]) -> tuple[int, str]:
    """Return the header's index in `lines`, and the delimiter."""

    def score_header(candidate: tuple[int, str]) -> tuple[int, ...]:
        names = list(filter(None, _parse_column_names(lines[candidate[0]], candidate[1])))
        return sum(map(is_field, set(names))), min(len(names), 2), -candidate[0], len(names)

    best_index, delimiter = max(itertools.product(range(len(lines)), _DELIMITERS), key=score_header)
    # That line may be data that resembles field names. A title above a header is narrower than the table.
    rows = [_parse_column_names(line, delimiter) for line in lines[: best_index + 1]]
    widths = [max((index + 1 for index, cell in enumerate(row) if cell), default=0) for row in rows]
    for line_index, row in enumerate(rows[:-1]):
        names = list(filter(None, row))
        if len(names) >= 2 and widths[line_index] >= widths[-1]:
            is_followed_by_rows = line_index + 1 < best_index and min(widths[line_index:]) >= 2
            if is_followed_by_rows or any(map(is_field, names)):
                return line_index, delimiter
    return best_index, delimiter


def _has_quoted_cells(header_line: str, lines: Iterable[str]) -> bool:
    """Return whether the quotes of a TSV file delimit cells, as in CSV, rather than belong to the text."""
    if header_line.lstrip("\t").startswith('"'):
        return True
    tab_count = header_line.count("\t")
    quoted_count = literal_count = 0  # the cells that only one of the two readings explains
    has_quoted_name = False  # a quoted cell that is no sentence; either reading explains it
    opening_line = None  # the line with a quoted cell that is not yet closed; "" if it is no row
    for line in lines:
        if opening_line is not None:
            if opening_line.count("\t") == line.count("\t") == tab_count:  # both are complete rows
                literal_count, opening_line = literal_count + 1, None
            else:
                if _CLOSING_CELL.match(line):
                    quoted_count, opening_line = quoted_count + 1, None
                continue
        if '"' not in line:
            continue
        has_extra_tabs = line.count("\t") > tab_count
        for cell in map(str.strip, line.split("\t")):
            if not (match := _QUOTED_CELL.fullmatch(cell)):
                literal_count += '"' in cell
            elif not match[1]:
                is_escaped = has_extra_tabs or '""' in cell
                if line.count('"') % 2:
                    opening_line = "" if is_escaped else line
                else:  # the cell closes after a tab
                    quoted_count, literal_count = quoted_count + is_escaped, literal_count + (not is_escaped)
                break
            elif '""' in cell:
                quoted_count += 1
            else:
                has_quoted_name |= not cell.endswith(_SENTENCE_END)
    literal_count += opening_line is not None
    return quoted_count > literal_count or (has_quoted_name and not literal_count)
