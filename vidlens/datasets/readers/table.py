"""A table of videos and their labels, as spreadsheets, scripts and labelling tools write it."""

import json
import re
from collections.abc import Collection
from pathlib import Path

from vidlens.datasets import label_studio
from vidlens.datasets.cells import FORMULA_GUARD, NO_VALUE, labels_in
from vidlens.datasets.classes import NUMBER, ClassList, class_key
from vidlens.datasets.columns import HEADERS, LIST_HEADERS, YES, Columns, find_columns, is_predictions
from vidlens.datasets.listing import PARTS, Listing, Row, tested_part
from vidlens.datasets.seconds import decimal_marks, parse_span
from vidlens.datasets.sheet import DELIMITERS, Sheet, find_sheet, split_rows, under_header
from vidlens.datasets.text import read_text
from vidlens.errors import UsageError

FILES = "*.[ct]sv"
ONE_FILE = True
TOTALS = ("total", "totals", "grand total")  # under the videos, in a spreadsheet's row of sums
FILE_NAME = r".+\.[A-Za-z][A-Za-z0-9]{1,3}"


def read(files: list[Path], classes: ClassList | None) -> list[Listing]:
    path = files[0]
    known = {class_key(name) for name in classes.names} if classes else set()
    text = read_text(path)
    is_json = path.suffix.lower() in (".json", ".jsonl")
    sheet = _from_json(text, known, path) if is_json else _from_text(text, path)
    if label_studio.is_flat_export(sheet):
        sheet = label_studio.from_flat_export(sheet, known, path)
    columns = find_columns(sheet, known, path)
    listed = [FORMULA_GUARD.sub("", cell) for cell in sheet.column(columns.class_list) if cell]
    listed += columns.one_hot.values()
    rows = _rows(sheet, columns, known or set(map(class_key, listed)))
    _check_groups(rows)
    if listed and not classes:
        classes = ClassList([*listed, *sorted({row.label for row in rows} - {"", *listed})])
    return [Listing(rows, classes)]


def _from_text(text: str, path: Path) -> Sheet:
    """A file that starts with a video's name has the usual columns."""
    if sheet := find_sheet(text, path, _rate_header):
        return sheet
    for delimiter in DELIMITERS:
        _, cells = next(split_rows(text, delimiter, path), (0, []))
        if len(cells) > 1 and re.fullmatch(FILE_NAME, cells[0]):
            return under_header(["video", "label", "split"], split_rows(text, delimiter, path), path)
    if re.match(rf"\s*{FILE_NAME} +\S", text):  # "path id" lines, as video toolkits write them
        lines = split_rows(re.sub(rf"(?m)^({FILE_NAME}) +", "\\1\t", text), "\t", path)
        return under_header(["video", "label"], lines, path)
    raise UsageError(f'{path} has no header with a column "video". It should start with: video,label,split')


def _rate_header(cells: list[str]) -> int:
    """Two known columns count for more than one, since a title may hold a word such as "File" too."""
    keys = {class_key(cell[:80]) for cell in cells}
    roles = {"video" if role == "id" else role for role in HEADERS if keys.intersection(HEADERS[role])}
    return min(len(roles), 2) if "video" in roles and not re.fullmatch(FILE_NAME, cells[0]) else 0


def _from_json(text: str, classes: Collection[str], path: Path) -> Sheet:
    try:
        lines = path.suffix.lower() == ".jsonl"
        records = (
            [json.loads(line) for line in text.split("\n") if line.strip()] if lines else json.loads(text)
        )
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not valid JSON: {error}.") from None
    if not (isinstance(records, list) and records and all(isinstance(record, dict) for record in records)):
        raise UsageError(
            f'{path} should be an export of Label Studio, or a list of {{"video": ..., "label": ...}}. '
            f"It holds {records!r:.80}."
        )
    if isinstance(records[0].get("data"), dict):
        return label_studio.from_tasks(records, classes, path)
    header = list({key: None for record in records for key in record})
    rows = [[_as_cell(record.get(key)) for key in header] for record in records]
    return Sheet(header, [f"{path}, record {number}" for number in range(1, len(rows) + 1)], rows)


def _as_cell(value: object) -> str:
    if value is None:
        return ""
    return value.strip() if isinstance(value, str) else json.dumps(value)


def _rows(sheet: Sheet, columns: Columns, classes: Collection[str]) -> list[Row]:
    parts = sheet.column(columns.split)
    groups, starts, ends = (
        ["" if cell.lower() in NO_VALUE else cell for cell in sheet.column(number)]
        for number in (columns.group, columns.start, columns.end)
    )
    marks = decimal_marks({*starts, *ends})
    videos, labels = sheet.column(columns.video), _labels(sheet, columns, classes)
    rows = []
    for where, video, names, part, group, start, end in zip(
        sheet.places, videos, labels, parts, groups, starts, ends, strict=True
    ):
        if "\n" in video + group:
            raise UsageError(f"{where}: a cell runs over several lines. Is a quote left open?")
        if not video and names:
            raise UsageError(f'{where}: the label "{names[0][:80]}" has no video.')
        if part and part.lower() not in PARTS:
            raise UsageError(f'{where}: the split is "{part[:80]}". Choose from: train, val, test.')
        is_total = video.lower().rstrip(":") in TOTALS and all(map(NUMBER.fullmatch, names))
        if video and not is_total:
            video, span = FORMULA_GUARD.sub("", video), parse_span(start, end, marks, where)
            side, group = PARTS.get(part.lower()), FORMULA_GUARD.sub("", group).casefold()
            rows += [Row(where, video, name, side, group, span) for name in names or [""]]
    return rows


def _labels(sheet: Sheet, columns: Columns, classes: Collection[str]) -> list[list[str]]:
    """Those of each row. A cell that names a listed class is that class, whatever else it looks like."""
    if columns.one_hot:
        return [
            [name for number, name in columns.one_hot.items() if row[number].lower() in YES]
            for row in sheet.rows
        ]
    blanks = NO_VALUE | {"unknown"} if is_predictions(sheet) else NO_VALUE
    labels: list[list[str]] = [[] for _ in sheet.rows]
    for number in columns.labels:
        is_list = class_key(sheet.header[number]) in LIST_HEADERS
        meanings: dict[str, list[str]] = {}
        for names, where, cell in zip(labels, sheet.places, sheet.column(number), strict=True):
            if cell not in meanings:
                text = FORMULA_GUARD.sub("", cell)
                if class_key(text) in classes:
                    meanings[cell] = [" ".join(text.split())]
                else:
                    meanings[cell] = [] if text.lower() in blanks else labels_in(text, where, is_list)
            names += meanings[cell]
    return labels


def _check_groups(rows: list[Row]) -> None:
    tested = tested_part(rows)
    trained = {row.group for row in rows if row.group and row.part not in (None, tested)}
    for row in rows:
        if row.part == tested and row.group in trained:
            raise UsageError(
                f'{row.where}: group "{row.group}" is also among the training rows. '
                "Keep each group on one side, or remove the split column to have groups held out."
            )
