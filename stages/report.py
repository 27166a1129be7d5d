"""Score the predictions, and write the metrics, the plots' tables and the page."""

from stages import paths
from vidlens.console import say
from vidlens.datasets.tables import read_index, read_truth
from vidlens.methods import entry_of
from vidlens.methods.background import with_background
from vidlens.methods.evidence import load_evidence
from vidlens.params import Params
from vidlens.report.outcome import Outcome, headline, summarise, write_metrics
from vidlens.report.page import write_report
from vidlens.report.predictions import write_predictions
from vidlens.store.scores import Scores
from vidlens.store.skipped import read_skipped

# The latest first, so that a video keeps the reason of the first stage that skipped it.
SKIPPING = (
    paths.CLASSIFY,
    paths.CAPTION,
    paths.PERCEPT,
    paths.SUPPORT,
    paths.FEATURES,
    paths.ENHANCE,
    paths.GENERATE,
    paths.INDEX,
)


def run(params: Params) -> None:
    index, truth = read_index(paths.INDEX), read_truth(paths.TRUTH)
    skipped = {name: reason for folder in SKIPPING for name, reason in read_skipped(folder).items()}
    outcomes = {}
    for split in index.splits:
        scores = with_background(Scores.load(paths.CLASSIFY / split.name / "scores.h5"), split.classes)
        outcomes[split.name] = Outcome(scores, truth[split.name], index.groups)
    summary = summarise(outcomes, skipped)
    write_metrics(paths.RESULTS / "metrics.json", summary)
    _write_plots(outcomes)
    evidence = load_evidence(paths.CLASSIFY / index.splits[0].name)
    page = paths.RESULTS / "report.html"
    write_report(
        page,
        entry_of(params),
        outcomes,
        index.videos,
        skipped,
        evidence,
        params.report,
        index.multi_label,
        index.splits[0],
    )
    say(f"{headline(summary)}; see {page}")


def _write_plots(outcomes: dict[str, Outcome]) -> None:
    per_class: dict[str, list] = {}
    for name, outcome in outcomes.items():
        columns = outcome.per_class | {"split": [name] * len(outcome.per_class["class"])}
        for column, values in columns.items():
            per_class.setdefault(column, []).extend(values)
    write_predictions(paths.RESULTS / "per_class.csv", per_class)
    pairs = [pair for outcome in outcomes.values() for pair in outcome.confusion] or [
        ("(unlabelled)", label) for outcome in outcomes.values() for label in outcome.predicted
    ]
    confusion = {"actual": [pair[0] for pair in pairs], "predicted": [pair[1] for pair in pairs]}
    write_predictions(paths.RESULTS / "confusion.csv", confusion)
