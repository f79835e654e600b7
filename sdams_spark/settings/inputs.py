"""How to find and read review files."""

from sdams_spark.settings.base import Section


class ReadOptions(Section):
    """How to read a file. `None` means that the reader works it out or says that it cannot."""

    format: str | None = None
    encoding: str = "utf-8"
    text_column: str | None = None
    title_column: str | None = None
    use_title: bool = True
    rating_column: str | None = None
    label_column: str | None = None
    domain_column: str | None = None
    max_bad_share: float = 0.1


class Input(ReadOptions):
    """One path with its options. It has either a `domain` or a `domain_column`."""

    path: str
    domain: str | None = None


def domain_name(name: str) -> str:
    """The form in which domain names are stored and compared."""
    return name.strip().lower()
