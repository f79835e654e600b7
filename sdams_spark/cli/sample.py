"""The demo's reviews. They are synthetic: templates, with words that flip between domains."""

import csv
import io
import random
from datetime import date, timedelta

Review = tuple[str, int]
"""A text and its stars."""
_PRAISE = "great excellent wonderful perfect lovely superb good"
_BLAME = "terrible awful poor disappointing horrible bad useless"
_VERDICTS = {
    True: ("I love it.", "Highly recommended!", "No regrets at all.", "I would buy it again."),
    False: ("I want a refund.", "What a waste of money.", "Avoid it.", "I would not buy it again."),
}
_SENTENCES = (
    "The {thing} is {a} and {b}.",
    "The {thing} was very {a} and {b}.",
    "It has a {a}, {b} {thing}.",
    "I found the {thing} {a}.",
    "The {thing} is not {contrary}.",
    "The {thing} is a bit {contrary} but {a}.",
)
_ASIDES = ("It came on {}.", "My sister got one on {}.", "I ordered it last {}.")
_DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday")
_SHOPS = ("Harbour", "Market", "Old Town", "Station")
_SHOP_WEIGHTS = {True: (4, 6, 4, 2), False: (2, 2, 4, 7)}
_NEW_YEAR, _TROUBLE_STARTS = date(2025, 1, 1), 243  # September.

DOMAINS = {
    "books": "plot story ending hero dialogue",
    "electronics": "screen battery charger speaker cable",
    "films": "plot cast ending score finale",
    "kitchen": "kettle blade oven pan lid",
}
"""What the reviews of each are about."""
_OWN_PRAISE_AND_BLAME = {
    "books": ("unpredictable gripping moving witty", "predictable dull slow shallow"),
    "electronics": ("predictable fast quiet cool", "unpredictable noisy hot slow"),
    "films": ("unpredictable gripping thrilling funny", "predictable dull quiet wooden"),
    "kitchen": ("hot sharp sturdy predictable", "cool blunt flimsy unpredictable"),
}
UNLABELED = ("films", "kitchen")
SENTENCES = (
    ("films", "Quite unpredictable."),
    ("kitchen", "Quite unpredictable."),
    ("electronics", "It gets hot."),
    ("kitchen", "It gets hot."),
    ("kitchen", "The blade is not sharp."),
)


def reviews(domain: str, count: int = 500, seed: int = 0) -> list[Review]:
    rng = random.Random(f"{domain} {seed}")
    return [_review(domain, DOMAINS[domain].split(), rng) for _ in range(count)]


def as_csv(domain: str) -> str:
    """With a shop and a date. Complaints about one thing gather in one shop, late in the year."""
    rng, trouble = random.Random(domain), DOMAINS[domain].split()[-1:]
    writer = csv.writer(file := io.StringIO())
    writer.writerow(("text", "rating", "shop", "date"))
    for text, stars in reviews(domain):
        (shop,), day = rng.choices(_SHOPS, _SHOP_WEIGHTS[stars > 3]), rng.randrange(365)
        if stars < 3 and rng.random() < 0.2:
            text, stars = _review(domain, trouble, rng, share=0)
            shop, day = _SHOPS[0], rng.randrange(_TROUBLE_STARTS, 365)
        writer.writerow((text, stars, shop, _NEW_YEAR + timedelta(day)))
    return file.getvalue()


def _review(domain: str, things: list[str], rng: random.Random, share: float = 0.55) -> Review:
    """It is positive with a chance of `share`."""
    is_positive, (praise, blame) = rng.random() < share, _OWN_PRAISE_AND_BLAME[domain]
    words = {True: f"{_PRAISE} {praise}".split(), False: f"{_BLAME} {blame}".split()}
    sentences = [rng.choice(_ASIDES).format(rng.choice(_DAYS))]
    for _ in range(rng.randint(2, 4)):
        side = is_positive if rng.random() < 0.9 else not is_positive
        a, b = rng.sample(words[side], 2)
        thing, contrary = rng.choice(things), rng.choice(words[not side])
        (template,) = rng.choices(_SENTENCES, (4, 3, 2, 2, 2, 1))
        sentences.append(template.format(thing=thing, a=a, b=b, contrary=contrary))
    if rng.random() < 0.5:
        sentences.append(rng.choice(_VERDICTS[is_positive]))
    return " ".join(sentences), rng.choice((4, 5) if is_positive else (1, 2))
