"""How a run's models show themselves in a notebook."""

from collections.abc import Iterable
from html import escape

from sdams_spark.serving.run_models import RunModels

_HEADERS = ("Domain", "Balanced accuracy to expect", "Most positive", "Most negative")
_TERMS = 8


def models_as_html(models: RunModels) -> str:
    rows = [_row("th", _HEADERS)]
    for name, model in models.by_domain.items():
        expected = model.record.expected_accuracy
        accuracy = f"{expected[0]:.0%} to {expected[1]:.0%}" if expected else "unknown"
        terms = (", ".join(side[:_TERMS]) for side in model.record.top_terms)
        rows.append(_row("td", (name, accuracy, *terms)))
    return f"<table><caption>Models of run {escape(models.run)}</caption>{''.join(rows)}</table>"


def _row(tag: str, cells: Iterable[str]) -> str:
    inner = (f'<{tag} style="text-align: left">{escape(cell)}</{tag}>' for cell in cells)
    return f"<tr>{''.join(inner)}</tr>"
