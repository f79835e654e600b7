"""The flags that say how to read a file."""

from sdams_spark.cli.flags.options import flag, one_of, switch
from sdams_spark.settings.inputs import DateOrder, Format, Quoting
from sdams_spark.text.languages import LANGUAGES

DATE_ORDER = flag(
    "--date-order", "read.date_order", "For dates such as 01/02/2026.", type=one_of(DateOrder)
)
LANGUAGE = flag(
    "--language",
    "read.language",
    f"That of all rows: {', '.join(LANGUAGES)}. By default, each row's is detected.",
    metavar="CODE",
)
READING = [
    flag(
        "--format", "read.format", "By default, from the name and first lines.", type=one_of(Format)
    ),
    flag("--encoding", "read.encoding", "By default, UTF-8.", metavar="NAME"),
    LANGUAGE,
    flag("--sheet", "read.sheet", "The worksheet with the reviews.", metavar="NAME"),
    flag("--records", "read.records", "The JSON key with the reviews.", metavar="KEY"),
    flag("--header-row", "read.header_row", "The header's row, from 1.", type=int, metavar="N"),
    flag(
        "--text-column",
        "read.text_column",
        "A column with the text. Repeats.",
        multiple=True,
        metavar="NAME",
    ),
    *(
        flag(
            f"--{role}-column",
            f"read.{role}_column",
            f"The column with the {role}.",
            metavar="NAME",
        )
        for role in ("title", "rating", "label")
    ),
    flag("--liked-column", "read.liked_column", "The column with the pros.", metavar="NAME"),
    flag("--disliked-column", "read.disliked_column", "The column with the cons.", metavar="NAME"),
    flag(
        "--cut-at",
        "read.cut_at",
        "Read a text only up to this. Repeats.",
        multiple=True,
        metavar="TEXT",
    ),
    flag("--where", "read.where", "Keep the rows or messages that meet this.", metavar="SQL"),
    flag(
        "--speaker",
        "read.speaker",
        "In a transcript, read the turns of names that start so. Repeats.",
        multiple=True,
        metavar="NAME",
    ),
    flag("--domain-column", "read.domain_column", "Inputs are then paths alone.", metavar="NAME"),
    switch("--no-title", "read.use_title", "Use the body alone.", value=False),
    flag(
        "--rating-scale",
        "read.rating_scale",
        "By default, 1 5.",
        type=(float, float),
        metavar="LOW HIGH",
    ),
    switch("--net-promoter", "read.net_promoter", "9 and 10 are positive, 0 to 6 negative."),
    flag("--positive", "read.positive", "A label value. Repeats.", multiple=True, metavar="VALUE"),
    flag("--negative", "read.negative", "A label value. Repeats.", multiple=True, metavar="VALUE"),
    flag("--quoting", "read.quoting", "How CSV escapes quotes.", type=one_of(Quoting)),
    flag(
        "--column-names",
        "read.column_names",
        "For a table with no header.",
        metavar="A,B,...",
        type=lambda names: tuple(names.split(",")) if isinstance(names, str) else names,
    ),
    flag(
        "--max-bad-share",
        "read.max_bad_share",
        "Unusable rows allowed: 0.1.",
        type=float,
        metavar="SHARE",
    ),
]
