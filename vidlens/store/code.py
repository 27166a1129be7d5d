"""Naming code by what it does, so that a cache key holds the code that made the result.

A digest covers the top-level definitions that its roots can reach by name, in whatever module they are,
and the versions of the libraries that those use.
Comments, docstrings, layout, the wording of errors and definitions that are not reached do not count.
"""

import ast
import functools
import re
import time
from collections import defaultdict
from collections.abc import Iterable
from importlib import import_module
from importlib.metadata import distributions
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any, NamedTuple

from vidlens.errors import VidlensError
from vidlens.store.cache import fingerprint

Name = tuple[str, str]  # a module, and a name in it or WHOLE
WHOLE = "*"
STARTED = time.time()
TARGET = re.compile(r"\w+(\.\w+)+(:\w+)?")  # how a registry names code that it imports late

# These decide no result, or only through values that keys hold themselves.
NEUTRAL = (
    "vidlens.compute.items",
    "vidlens.compute.pool",
    "vidlens.compute.processes",
    "vidlens.console",
    "vidlens.errors",
    "vidlens.models.commits",
    "vidlens.params",
    "vidlens.store.code",
    "vidlens.store.database",
    "vidlens.store.digest",
)
# The libraries that decode, encode or compute, by the name that is imported: the distributions that they run.
LIBRARIES = {
    **{name: [name] for name in ("accelerate", "av", "basicsr", "numpy", "scipy", "segment_anything")},
    **{name: [name] for name in ("sentencepiece", "torch", "torchvision")},
    "PIL": ["pillow"],
    "sklearn": ["scikit-learn"],
    "transformers": ["transformers", "tokenizers", "sentencepiece", "torch", "torchvision", "pillow"],
}


class _Module(NamedTuple):
    path: Path
    definitions: dict[str, list[ast.stmt]]  # WHOLE holds them all, and "" those that bind no name
    imports: dict[str, list[Name]]


class Code(NamedTuple):
    digest: str
    files: set[Path]
    libraries: dict[str, str]  # the version of each

    def check_unchanged(self) -> None:
        if file := min(filter(is_edited, self.files), default=None):
            raise VidlensError(f"{file} changed while vidlens was running. Run it again.")


def is_edited(file: Path) -> bool:
    """Since this process began, so that it may not be the file that was imported."""
    return STARTED < file.stat().st_mtime <= time.time()


@functools.cache
def code_digest(*roots: Any) -> str:
    """Roots are functions, classes, "module:name" or "module". None of them is imported."""
    code = reach(roots)
    code.check_unchanged()
    return fingerprint([code.digest, code.libraries])


def reach(roots: Iterable[Any], neutral: tuple[str, ...] = NEUTRAL, *, registries: bool = False) -> Code:
    """With `registries`, code that is named in a string counts too."""
    waiting = [_name_of(root) for root in roots]
    packages = {"vidlens", *(module.partition(".")[0] for module, _ in waiting)}
    seen, parts, files = set(), set(), set()
    while waiting:
        module_name, name = reached = waiting.pop()
        if reached in seen or any(f"{module_name}.".startswith(f"{other}.") for other in neutral):
            continue
        seen.add(reached)
        if module_name.partition(".")[0] not in packages:
            parts.add(f"{module_name}:{name}")
        elif module := _read(module_name):
            files.add(module.path)
            waiting += [(module_name, ""), *module.imports[name]]
            for statement in module.definitions[name]:
                digest, mentioned, targets = _summary(module_name, statement)
                parts.add(digest)
                waiting += mentioned
                waiting += [name for name in targets if registries and name[0].partition(".")[0] in packages]
    imported = {module.partition(".")[0] for module, _ in seen}
    return Code(fingerprint(sorted(parts)), files, _versions(imported))


def _versions(imported: set[str]) -> dict[str, str]:
    """Without a build's mark, such as torch's "+cpu", so that unlike machines can share a cache."""
    names = sorted({name for package in imported for name in LIBRARIES.get(package, ())})
    installed = {name: next(iter(distributions(name=name)), None) for name in names}
    versions = {name: found.version.partition("+")[0] for name, found in installed.items() if found}
    if "av" in imported:  # which may be built against the system's FFmpeg
        versions["ffmpeg"] = import_module("av").ffmpeg_version_info
    return versions


def _name_of(root: Any) -> Name:
    if not isinstance(root, str):
        return root.__module__, root.__qualname__.partition(".")[0]
    module, _, name = root.partition(":")
    return module, name or WHOLE


@functools.cache
def _read(name: str) -> _Module | None:
    top, *inner = name.split(".")
    if not (origin := getattr(find_spec(top), "origin", None)):
        return None
    stem = Path(origin.removesuffix(".py").removesuffix("__init__"), *inner)
    if not (path := next(filter(Path.is_file, [stem / "__init__.py", Path(f"{stem}.py")]), None)):
        return None
    tree, module = ast.parse(path.read_bytes()), _Module(path, defaultdict(list), defaultdict(list))
    package = name if path.stem == "__init__" else name.rpartition(".")[0]
    for node in ast.walk(tree):  # also inside functions, where slow imports wait
        if isinstance(node, ast.Import):
            for alias in node.names:
                module.imports[alias.asname or alias.name.partition(".")[0]].append((alias.name, WHOLE))
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:  # each is a definition in the origin, or a module under it
                meanings = [(origin, alias.name), (f"{origin}.{alias.name}", WHOLE)]
                module.imports[alias.asname or alias.name] += meanings
    for statement in filter(_counts, tree.body):
        for bound in (WHOLE, *(_bound_names(statement) or [""])):
            module.definitions[bound].append(statement)
    return module


def _bound_names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    nodes = ast.walk(statement) if isinstance(statement, ast.Assign | ast.AnnAssign) else ()
    return [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]


def _counts(node: Any) -> bool:
    """Docstrings do not, and imports count through the names that are used."""
    if isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING":
        return False
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return not (is_docstring or isinstance(node, ast.Import | ast.ImportFrom))


@functools.cache
def _summary(module_name: str, statement: ast.stmt) -> tuple[str, list[Name], list[Name]]:
    """The statement's digest, the names that it mentions, and those that it gives in strings."""
    module: Any = _read(module_name)
    mentioned: list[Name] = []
    targets: list[Name] = []

    def outline(node: Any) -> Any:
        if isinstance(node, list):
            return [outline(item) for item in node if _counts(item)]
        if not isinstance(node, ast.AST):
            return repr(node)
        if isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
            return ["Raise", outline(node.exc.func)]
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            meanings = module.imports[node.value.id]
            if meanings and not module.definitions[node.value.id]:  # of a module, only the attribute counts
                mentioned.extend((origin, node.attr if name == WHOLE else name) for origin, name in meanings)
                return [node.value.id, node.attr]
        if isinstance(node, ast.Name):
            mentioned.append((module_name, node.id))
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and TARGET.fullmatch(node.value):
            targets.append(_name_of(node.value))
        # Without empty fields, which differ between versions of Python.
        fields = {key: outline(value) for key, value in ast.iter_fields(node) if value not in (None, [])}
        return [type(node).__name__, fields]

    return fingerprint(outline(statement)), mentioned, targets
