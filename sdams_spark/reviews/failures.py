"""Turns the Java errors that bad files cause into sentences."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException

from sdams_spark.common.errors import InputError

_CAUSES = {
    "Unexpected end of input stream|in gzip format|not a gzip file|incorrect (header|data) check|"
    "invalid (distance|block|stored|code|literal)": (
        "is not a whole gzip file. Download or compress it again."
    ),
    "PATH_NOT_FOUND": "does not exist. Check the path.",
    "not a Parquet file|CANNOT_READ_FILE_FOOTER": "is not a whole Parquet file.",
    "CANNOT_MERGE": "has Parquet files whose column types disagree. Give them as separate inputs.",
    "TABLE_OR_VIEW_NOT_FOUND|PARSE_SYNTAX_ERROR|INVALID_IDENTIFIER": "is not a table in Spark.",
    "No FileSystem for scheme|ClassNotFoundException: Class org.apache.hadoop.fs": (
        "is on a file system for which this Spark has no connector. Add it with --packages."
    ),
    "Relative path in absolute URI": "has a colon in a file name, which Spark cannot read.",
    "CAST_INVALID_INPUT|CANNOT_PARSE_TIMESTAMP|NUMERIC_VALUE_OUT_OF_RANGE|DIVIDE_BY_ZERO": (
        "has a value that is not the number or the ISO date that the query takes it for{value}. "
        "In --where, convert it, as in try_cast(stars AS double) or try_to_timestamp(day, 'd/M/y')."
    ),
    "INVALID_PARAMETER_VALUE|INVALID_DATETIME_PATTERN": "cannot be read: check --where's pattern.",
    "Permission denied|AccessControlException": "cannot be read: permission denied.",
}


@contextmanager
def explained_read_failures(path: str) -> Iterator[None]:
    """Spark reads lazily, so wrap the action. `path` is named if Spark does not name a file."""
    try:
        yield
    except (PySparkException, Py4JJavaError) as error:
        message = str(error)
        if own := re.search(r"sdams_spark\.common\.errors\.InputError: (.*)", message):
            raise InputError(own[1]) from error
        file = re.search(r"while reading file (\S+?)\.?\s", message)
        for pattern, cause in _CAUSES.items():
            if re.search(pattern, message):
                value = re.search("The value ('.{0,80}') of the type", message)
                cause = cause.format(value=f": {value[1]}" if value else "")
                raise InputError(f"'{unquote(file[1]) if file else path}' {cause}") from error
        raise
