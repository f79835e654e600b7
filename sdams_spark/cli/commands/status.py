from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from sdams_spark.cli.flags import JSON, command, own
from sdams_spark.cli.job import Job
from sdams_spark.cli.terminal import echo, echo_json, echo_table
from sdams_spark.common.errors import GateError
from sdams_spark.model.names import domain_of

if TYPE_CHECKING:
    from sdams_spark.store.events import EventLog
    from sdams_spark.store.manifest import Manifest
    from sdams_spark.store.store import Store

_LINES = 20
_REQUIRED = "Exit with 3 unless the newest job with this tag was published."


@command("store run show_personal_data", JSON, own("--require-published", _REQUIRED, metavar="TAG"))
def status(job: Job, json: bool, require_published: str | None) -> None:
    """Show the live run, each domain's reviews and model, and the history.

    $ sdams status --store store --json
    """
    events = job.store.events()
    history, manifest = events.history(), None
    if events.current or job.settings.run:
        job.store.verify(manifest := job.manifest)
    report = _report_of(job.store, events, manifest)
    if json:
        summary = _summary(manifest, job.settings.show_personal_data)
        echo_json(summary | {"report": report, "history": list(map(asdict, history))})
    else:
        _tell_run(manifest, report)
        rows = ([h.id, h.command, h.outcome, h.tag or "", h.detail[:100]] for h in history[:_LINES])
        echo_table(rows, ["history", "command", "outcome", "tag", "detail"])
    if (tag := require_published) is not None:
        if not (newest := next((line for line in history if line.tag == tag), None)):
            raise GateError(f"No job with the tag {tag!r} has reached the store.")
        if newest.outcome != "published":
            raise GateError(
                f"Job {newest.id}, the newest with the tag {tag!r}, is not published: its state is "
                f"'{newest.outcome}'. {newest.detail}".strip()
            )


def _summary(manifest: "Manifest | None", is_shown: bool) -> dict[str, Any]:
    if manifest is None:
        return {"run": None, "domains": {}, "last_refresh": None}
    models = {
        name: (record if is_shown else record.masked()).model_dump()
        for name, record in manifest.models.items()
    }

    def by_language(domain: str) -> dict[str, Any]:
        return {each["language"]: each for n, each in models.items() if domain_of(n) == domain}

    return {
        "run": manifest.id,
        "domains": {
            name: domain.model_dump() | {"model": models.get(name), "models": by_language(name)}
            for name, domain in manifest.corpus.domains.items()
        },
        "last_refresh": manifest.corpus.refresh.model_dump(),
    }


def _report_of(store: "Store", events: "EventLog", manifest: "Manifest | None") -> str | None:
    """The report on these models: a `refresh` writes none, but keeps its base's models."""
    from sdams_spark.store.store import report_path

    while manifest and manifest.command == "refresh" and manifest.base in events.published:
        manifest = store.read_manifest(manifest.base or "")
    is_written = manifest is not None and manifest.command == "run"
    return f"{store.name}/{report_path(manifest.id)}" if manifest and is_written else None


def _tell_run(manifest: "Manifest | None", report: str | None) -> None:
    from sdams_spark.cli.summaries import tell_domains

    if manifest is None:
        echo("No run has been published yet.\n")
        return
    echo(f"Run {manifest.id}.\n")
    tell_domains(manifest.corpus, manifest.models)
    echo()
    if any(record.expected_accuracy for record in manifest.models.values()):
        echo("Accuracy is balanced: the mean of that on positive and on negative reviews.")
    if others := [name for name in manifest.models if name not in manifest.corpus.parts]:
        echo(f"These have a model, but no stored reviews: {', '.join(others)}.")
    echo(f"Report: {report or 'none for this run; `sdams report` writes one.'}\n")
