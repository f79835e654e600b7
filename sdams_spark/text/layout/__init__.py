"""How a text is laid out: whose words are where, which lines end a sentence, and its headings.

Feature spec 3 reads texts through this folder, so a change to what it finds is a new spec.
"""
