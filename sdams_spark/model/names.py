"""What a domain's models are called: "shop" for its main language, "shop (German)" for another.

Domains are named in lower case, so the capital keeps the two kinds of name apart.
"""

import re

from sdams_spark.text.languages import load_language

_LANGUAGE = re.compile(r" \([A-Z][^()]*\)\Z")


def model_name(domain: str, language: str, main: str) -> str:
    return domain if language == main else f"{domain} ({load_language(language).name})"


def domain_of(name: str) -> str:
    return _LANGUAGE.sub("", name)
