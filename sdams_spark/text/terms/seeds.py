"""A language's seed words, with emoticons, emoji and ratings, as terms."""

from collections.abc import Mapping
from functools import cache

import numpy as np

from sdams_spark.text.languages import load_language
from sdams_spark.text.layout.reading import SIGNS
from sdams_spark.text.terms.specs import FeatureSpec
from sdams_spark.text.terms.term import Term

# These outweigh words, since they are the writer's own verdict.
_SYMBOLS = {
    1.5: ":) :d <3 😀 😁 😃 😄 😆 😊 😍 😘 😻 🙂 🥰 🤩 🥳 🤗 😋 😎 ☺ 👍 👏 👌 🙌 "
    "💯 🎉 ❤ ♥ 💕 💖 💗 💙 💚 💛 💜 🧡",
    0.8: ";) :p 😉 😂 🤣 😇 😌 🙏 💪 🔥 ✨ ⭐ 🌟 ✅ 🏆",
    -0.6: ":/ 😕 😐 😑 😬 😓 😥 😨 😰 😱 🙄 🤦 🥱 😴 ❌ ⚠ 🚫",
    -1.2: ":( </3 😞 😟 😠 😡 🤬 😢 😭 😩 😫 😖 😣 😤 😒 😔 🙁 ☹ 👎 💔 💩 🤮 🤢 🖕 👿",
}


@cache
def seed_terms(spec: FeatureSpec) -> Mapping[Term, float]:
    """The language's seeds, emoticons, emoji and ratings, each with its polarity."""
    seeds = {symbol: value for value, symbols in _SYMBOLS.items() for symbol in symbols.split()}
    for top in (5, 10):
        for rating in np.arange(0, top + 0.5, 0.5).tolist():
            seeds[f"{rating:g}/{top}"] = float(np.clip(4 * rating / top - 2.4, -1, 1))
    seeds |= SIGNS if spec.reads_layout else {}
    terms = {
        spec.term_for(word): value
        for word, value in (seeds | load_language(spec.language).seeds).items()
    }
    return {term: value for term, value in terms.items() if term and abs(value) > 0.1}
