"""A template as one HTML file that loads nothing and runs only its own script."""

import base64
import hashlib
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from vidlens import __version__
from vidlens.store.files import write_file

LISTED = 1000  # rows of a table; the files beside the page have them all
SCRIPTS = ("labels.js", "player.js", "timeline.js", "bench.js", "lists.js", "review.js")


def write_page(
    path: Path, template: str, review: Mapping[str, Any], skipped: Mapping[str, str], **values: Any
) -> None:
    templates = Environment(
        loader=PackageLoader("vidlens.report"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.filters["n"] = "{:,}".format
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    script = "\n".join((files("vidlens.report") / "templates" / name).read_text("utf-8") for name in SCRIPTS)
    page = templates.get_template(template).render(
        {"tables": (), "warnings": ()} | values,
        version=__version__,
        review=review,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        skipped=sorted(skipped.items()),
        listed=LISTED,
    )
    write_file(path, page.encode(errors="backslashreplace"))
