"""`vidlens init --upgrade`: bringing a project to the installed version."""

import json
from itertools import count
from pathlib import Path

from vidlens.console import say
from vidlens.datasets.classes import class_key
from vidlens.errors import UsageError
from vidlens.params import Params
from vidlens.params.document import completed, dump, flatten, parse, render
from vidlens.project.settings import changed, read_settings
from vidlens.project.template import RECORD, checksum, project_files, record
from vidlens.store.files import write_file
from vidlens.store.migration import migrate_project


def upgrade_project(folder: Path) -> None:
    """Refresh the copied files, and add new parameters with their defaults.

    A file that the user edited stays as it is if vidlens's own version has not changed. Otherwise it is
    replaced, and the edited one is kept beside it.
    """
    if not (folder / RECORD).exists():
        raise UsageError(f"{folder} is not a project made by `vidlens init`, so there is nothing to upgrade.")
    settings = folder / "params.yaml"
    document, written = parse(read_settings(settings)), json.loads((folder / RECORD).read_bytes())
    files, before = project_files(), flatten(document)
    migrate_project(document, folder, written, class_key)
    for key, value in flatten(document).items():
        if before.get(key) != value:
            say(f"{key}: {before.get(key)} -> {value}")
    text = changed(completed(dump(document), render(Params())), {}, str(settings))
    for name in sorted(written.keys() | files.keys()):
        path = folder / name
        present = checksum(path.read_bytes()) if path.exists() else None
        wanted = checksum(files[name]) if name in files else None
        if present == wanted:
            continue
        if present and present != written.get(name) and not name.startswith(".vidlens/"):
            if wanted == written.get(name):
                say(f"kept your edits to {name}")
                continue
            spares = (path.with_name(f"{path.name}.edited-{number}") for number in count(1))
            spare = path.rename(next(spare for spare in spares if not spare.exists()))
            say(f"{name} changed in vidlens too: your version is now {spare.name}")
        if wanted:
            write_file(path, files[name])
        else:
            path.unlink(missing_ok=True)
    write_file(settings, text.encode())
    record(folder, files)
