"""Class names: from a file, from a command line or from Python, and finding the one that a label means."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from vidlens.datasets.cells import labels_in
from vidlens.datasets.documents import is_document, names_in_document, refuse_other_formats
from vidlens.datasets.names import words
from vidlens.datasets.sheet import find_sheet
from vidlens.datasets.text import PADDING, read_text
from vidlens.errors import UsageError

MAX_CLASSES = 25_000
NAME_HEADERS = ("classname", "labelname", "name", "label", "class", "category", "classes", "labels", "action")
ID_HEADERS = ("id", "classid", "labelid", "index", "classindex", "idx", "number", "label", "class")
NUMBER = re.compile(r"(\d{1,9})(?:\.0+)?")  # a spreadsheet may write 3 as 3.0
ID_FIRST = re.compile(r'"?(?P<id>\d{1,9})(?:"?(?P<mark>\s*[,;:|\t]|[.)]\s)\s*| +)(?P<name>\S.*)')
ID_LAST = re.compile(r'(?P<name>.*?\S)(?:(?P<mark>\s*[,;:|=\t])\s*"?| +)(?P<id>\d{1,9})(?(mark)"?)')
TITLE = re.compile(
    r"\A\s*(.{0,200}:|.{0,99}\b(classes|labels|categories|class names)\b.{0,99}\n) *\n", re.IGNORECASE
)


def class_key(name: str) -> str:
    """Equal for spellings that differ only in letter case, word style, letter width or a closing period."""
    plain = words(unicodedata.normalize("NFKC", name)).casefold().removesuffix(".")
    return re.sub(r"(?<!\d) | (?!\d)", "", plain)


@dataclass(frozen=True)
class ClassList:
    """The lines of a class-names file."""

    names: Sequence[str]
    ids: Sequence[int] | None = None  # None if the file does not number them

    def resolve(self, labels: Mapping[str, str]) -> dict[str, str]:
        """The class that each label names or numbers. `labels` says where each was first seen."""
        by_key = {class_key(name): name for name in reversed(self.names)}
        if all(class_key(label) in by_key for label in labels):
            return {label: by_key[class_key(label)] for label in labels}
        numbers = {label: int(match[1]) for label in labels if (match := NUMBER.fullmatch(label))}
        by_id = dict(zip(self._ids(set(numbers.values())), self.names, strict=True))
        meant = {}
        for label, where in labels.items():
            key = class_key(by_id.get(numbers.get(label, -1), label))
            if key not in by_key:
                raise UsageError(f'{where}: "{label[:80]}" is not in the list of {len(by_key):,} classes.')
            meant[label] = by_key[key]
        return meant

    def _ids(self, used: set[int]) -> Sequence[int]:
        count = len(self.names)
        if self.ids is not None:
            return self.ids
        if not used or 0 in used:
            return range(count)
        if max(used) >= count:
            return range(1, count + 1)
        raise UsageError(
            f"The labels are ids from {min(used)} to {max(used)} for {count} classes, so they could count "
            f'from 0 or from 1. Number the lines of the class-names file, as in "0,{self.names[0]}".'
        )


def check_class_names(names: Iterable[str], source: object = "labels") -> list[str]:
    """The names, trimmed, in order. A class that is named twice, in any style, is kept once."""
    if isinstance(names, str):
        raise UsageError(f'{source} must be a list of class names, such as ["run", "walk"], not one string.')
    if not isinstance(names, Iterable):
        raise UsageError(f"{source} must be a list of class names, not {type(names).__name__}.")
    listed = list(islice(names, MAX_CLASSES + 1))
    if len(listed) > MAX_CLASSES:
        raise UsageError(f"{source} has more than {MAX_CLASSES:,} classes, which is the limit.")
    kept: dict[str, str] = {}
    for name in listed:
        if not isinstance(name, str) or re.search(r"[\0-\x08\x1b\ud800-\udfff]", name) or not class_key(name):
            raise UsageError(f"{source}: {name!r:.80} is not a class name.")
        kept.setdefault(class_key(name), str(name).strip())
    if not kept:
        raise UsageError(f"{source} names no class.")
    return list(kept.values())


def parse_class_names(text: str) -> list[str]:
    """Names between commas. A comma inside double quotes or brackets belongs to the name."""
    if re.fullmatch(r"\s*\[[^\[\]]*,[^\[\]]*\]\s*", text):  # a list as Python prints it
        return check_class_names(labels_in(text.strip(), "--labels", is_list=True), "--labels")
    cells = re.findall(r'\s*"(?:[^"]|"")*"\s*(?=[,\n]|$)|(?:\([^()]*\)|\[[^\[\]]*\]|[^,\n])+', text)
    names = [name for cell in cells if (name := _unquote(cell.strip()))]
    if len(names) == 1 and ";" in text and '"' not in text:
        raise UsageError(f'Separate the class names with commas: "{text[:80].replace(";", ",")}".')
    return check_class_names(names, "--labels")


def read_class_names(path: Path) -> list[str]:
    return check_class_names(read_class_list(path).names, path)


def read_class_list(path: Path) -> ClassList:
    """A JSON or YAML document, a table with a header, or one name a line."""
    text = read_text(path)
    if is_document(text, path):
        listed = ClassList(*names_in_document(text, path))
    else:
        listed = _from_table(text, path) or _from_lines(text, path)
    keys = set(map(class_key, check_class_names(listed.names, path)))
    if keys & {"id", "classid", "labelid"} and all(
        key in NAME_HEADERS + ID_HEADERS or key.isdigit() for key in keys
    ):
        raise UsageError(f"{path} holds only headings and ids, and no class name.")
    named: dict[int, str] = {}
    for number, name in zip(listed.ids or (), listed.names, strict=False):
        if class_key(named.setdefault(number, name)) != class_key(name):
            raise UsageError(f'{path}: id {number} is both "{named[number]}" and "{name}".')
    return ClassList([" ".join(name.split()) for name in listed.names], listed.ids)


def _from_table(text: str, path: Path) -> ClassList | None:
    def is_header(cells: list[str]) -> bool:
        has_name = any(class_key(cell) in NAME_HEADERS for cell in cells)
        return has_name and len(cells) > 1 and not any(map(NUMBER.fullmatch, cells))

    if not (sheet := find_sheet(text, path, is_header)) or not sheet.rows:
        return None
    columns = {class_key(cell): sheet.column(number) for number, cell in enumerate(sheet.header)}
    names = columns.pop(next(key for key in NAME_HEADERS if key in columns))
    if "" in names:
        raise UsageError(f"{sheet.places[names.index('')]}: the row has no class name.")
    numbers = next((columns[key] for key in ID_HEADERS if key in columns), [""])
    return ClassList(
        names, [int(float(cell)) for cell in numbers] if all(map(NUMBER.fullmatch, numbers)) else None
    )


def _from_lines(text: str, path: Path) -> ClassList:
    trimmed = (
        re.sub(r"^[-*•] +", "", line.strip(PADDING + ",;")) for line in TITLE.sub("", text).split("\n")
    )
    lines = list(islice((line for line in trimmed if line and not line.startswith("# ")), MAX_CLASSES + 9))
    if len(lines) > 2 and class_key(_unquote(lines[0])) in NAME_HEADERS[:-1]:  # "action" may be a class
        del lines[0]
    listed = _from_numbered(lines, path) if len(lines) > 1 else None
    cells = listed.names if listed else lines
    refuse_other_formats([cell if cell == _unquote(cell) else "" for cell in cells], path)
    if len(lines) == 1 and re.search("[,;]", lines[0]):
        return ClassList(parse_class_names(lines[0]))
    return ClassList([_unquote(cell) for cell in cells], listed.ids if listed else None)


def _from_numbered(lines: Sequence[str], path: Path) -> ClassList | None:
    """Numbers count as ids only if every line but a title has one, so a lone "3 point shot" stays a name."""
    for form in (ID_FIRST, ID_LAST):
        rows = [row for line in lines if (row := form.fullmatch(line))]
        strays = [line for line in lines if not form.fullmatch(line)]
        ids, names = [int(row["id"]) for row in rows], [row["name"] for row in rows]
        are_marked = any(row["mark"] for row in rows)
        if not rows or not (are_marked or len(set(names)) == len(set(ids))):  # "Level 1", "Level 2"
            continue
        count_up = min(ids) <= 1 and max(ids) - min(ids) + 1 == len(set(ids))
        are_mostly_ids = count_up and len(rows) > max(2, len(strays)) and (are_marked or form is ID_FIRST)
        if strays and not are_mostly_ids:
            continue
        if strays != lines[: len(strays)]:
            raise UsageError(f'{path}: "{strays[-1][:80]}" has no id, unlike the other lines.')
        is_part_of_ucf101 = all(re.fullmatch(r"\d+ [A-Z]\w+", line) for line in lines)
        if are_marked or count_up or is_part_of_ucf101:
            return ClassList(names, ids)
        raise UsageError(
            f'{path}: is the number in "{lines[0][:80]}" an id or part of the name? '
            "Put a comma after each id, or put each name in double quotes."
        )
    return None


def _unquote(cell: str) -> str:
    return cell[1:-1].replace('""', '"').strip() if re.fullmatch(r'"(?:[^"]|"")*"', cell) else cell
