"""CSV and TSV files, with every cell as text."""

import csv
import io
from itertools import islice
from pathlib import Path

import chardet
from clevercsv import Detector

from hybrid_sched.errors import InputError
from hybrid_sched.io.cells import HEAD_ROWS, Grid

ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
SEPARATORS = ",;\t|"


def read_delimited(path: Path, encoding: str | None, separator: str | None) -> Grid:
    content = path.read_bytes()
    if not encoding:
        found = chardet.detect(content, include_encodings=ENCODINGS, max_bytes=len(content) + 1)
        encoding = found["encoding"] or "utf-8"
    try:
        lines = io.StringIO(content.decode(str(encoding)).removeprefix("\ufeff"), newline=None)
    except UnicodeError, LookupError:
        raise InputError(
            f"{path} is not {encoding} text. Give a CSV, TSV or xlsx file, or its encoding=."
        ) from None
    if "\0" in lines.getvalue():
        raise InputError(f"{path} holds NUL bytes. Give a CSV, TSV or xlsx file, or its encoding=.")
    separator = _separator(lines, separator)
    lines.seek(0)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows = (tuple(map(str.strip, row)) for row in reader)
    try:
        return Grid.of(str(path), rows, encoding=encoding, separator=separator)
    except csv.Error as error:
        raise InputError(
            f'{path}, row {reader.line_num}: {error}. Look for a stray " there or above.'
        ) from None


def _separator(lines: io.StringIO, given: str | None) -> str:
    if given is None:
        head = (line[:1000].rstrip("\n") for line in islice(filter(str.strip, lines), HEAD_ROWS))
        dialect = Detector().detect("\n".join(head), delimiters=list(SEPARATORS))
        return (dialect and dialect.delimiter) or ","
    separator = "\t" if given in ("tab", "\\t") else str(given)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"separator must be one character, or tab, not {given!r}.")
    return separator
