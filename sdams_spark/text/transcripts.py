"""Splits the transcript of a chat or a call into its speakers' turns, and keeps one side's."""
# ruff: noqa: RUF001 (other scripts' punctuation is meant)

import re
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from sdams_spark.text.markup import plain_text

_CUSTOMERS = (
    "customer|client|visitor|user|enduser|guest|caller|member|patient|passenger|buyer|shopper|"
    "consumer|contact|lead|requester|human|respondent|participant|interviewee|cust|kunde|kundin|"
    "besucher|cliente|usuario|usuário|visitante|visiteur|utente|klant|klient|pelanggan|müşteri|"
    "клиент|العميل|お客様|顧客|客户|用户|고객"
)
_AGENTS = (
    "agent|bot|chatbot|assistant|operator|support|service|services|care|success|admin|staff|team|"
    "advisor|adviser|rep|representative|csr|associate|system|helpdesk|host|seller|interviewer|"
    "moderator|mitarbeiter|berater|kundenservice|agente|asesor|atendente|operador|operatore|"
    "conseiller|medewerker|konsultant|temsilci|оператор|オペレーター|担当者|客服|상담원"
)
_FIELDS = re.compile(
    r"(?i)(?:[qa]|question|answer|note|p\.?s\.?|nb|edit|update|problem|issue|error|reason|order|"
    r"reference|ref|e-?mail|phone|address|name|date|from|to|cc|sent|subject|pros|cons|also)\d*"
    r"|.* (?:number|no\.?|id|code|reference)"
)
"""Words before a colon that name no speaker."""
_STAMP = (
    r"(?:[\[(][^\[\]()\n]{0,30}?\d(?:[:.]\d|[hms]\b)[^\[\]()\n]{0,30}[\])]"
    r"|(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?"
    r"(?:\d[\d/.-]{5,9}[ ,T]+|[A-Z][a-z]+ \d\d?,? (?:\d{4},? )?)?"
    r"\d\d?:\d\d(?:[:.]\d+)*(?: ?[AaPp][Mm]\b|Z| UTC|[+-]\d\d:?\d\d)?)"
)
_LABEL = (
    rf"(?P<label>(?P<before>{_STAMP}[ \t|:–—-]*)?[*\[]*"
    r"(?P<name>[^\W\d_][\w.@'’#-]{0,40}(?: [\w#&][\w.@'’-]{0,40}){0,3}?"
    r"(?: ?\([^\W\d][\w ]{0,25}\))?)"
    rf"\**(?:[ ,|·•–—-]*(?:at )?(?P<after>{_STAMP}))?\**"
    r"(?:(?P<colon>\]? ?(?:[：>]|(?<!\d):(?!//)|:(?!\d)))\**|\]| [|–—-] |[ \t\r]*$))"
)
_AT_A_LINE = re.compile(rf"^[ \t]*(?:- |\d+[.)] )?{_LABEL}", re.MULTILINE)
_IN_A_LINE = re.compile(
    rf"(?:^|(?<=[.!?|;])\s+|\s(?={_STAMP}|(?=[A-Z])(?i:{_CUSTOMERS}|{_AGENTS})[ \d]*:)){_LABEL}"
)
_EVENT = re.compile(rf"^[ \t]*(?:(?:{_STAMP} *)?(?:\*\*\*|---)|(?=[\[(]){_STAMP}).*", re.MULTILINE)
"""A line that nobody said, such as "(10:02) Ann joined the chat"."""


class Turn(NamedTuple):
    speaker: str
    words: str
    is_timed: bool


def is_agent(name: str) -> bool:
    return _has_role(_AGENTS, name)


def is_customer(name: str) -> bool:
    """ "Visitor 12" and "Ann (customer)" are, and "Customer Service" is not."""
    return _has_role(_CUSTOMERS, name) and not is_agent(name)


def is_chosen(name: str, speakers: Sequence[str]) -> bool:
    """Whether the name starts as one of `speakers` does, and as none with a "!" before it."""
    kept = tuple(each.casefold() for each in speakers if not each.startswith("!"))
    dropped = tuple(each[1:].casefold() for each in speakers if each.startswith("!"))
    names = [name.casefold(), *re.findall(r"\((.*)\)", name.casefold())]
    if any(each.startswith(dropped) for each in names):
        return False
    # Whoever asks for "Customer" does not mean "Customer Service".
    if is_agent(name) and any(is_customer(each) and names[0].startswith(each) for each in kept):
        return any(is_agent(each) and names[0].startswith(each) for each in kept)
    return not kept or any(each.startswith(kept) for each in names)


def plain_transcripts(texts: pa.Array) -> list[str]:
    """Without markup, but with "<Agent>" as a label, and an escaped line break as a real one."""
    texts = pc.replace_substring_regex(texts.fill_null(""), r"(?:\\r)?\\n", "\n")
    texts = pc.replace_substring_regex(texts, rf"(?i)<((?:{_CUSTOMERS}|{_AGENTS})[ \d]*)>", r"\1:")
    return pc.replace_substring(plain_text(texts), "\xa0", " ").to_pylist()


def turns_of(text: str, speakers: Sequence[str] = ()) -> list[Turn]:
    """The turns of a plain text. Exports may lose line breaks, so a turn may start mid-line."""
    known = {each.removeprefix("!").casefold() for each in speakers}
    labels = [each for each in _AT_A_LINE.finditer(text) if _names_a_speaker(each, known)]
    if len(labels) < 2:
        inline = [each for each in _IN_A_LINE.finditer(text) if each["colon"]]
        labels = max(labels, [each for each in inline if _names_a_speaker(each, known)], key=len)
    ends = [*(each.start() for each in labels[1:]), len(text)]
    return [
        Turn(
            label["name"],
            _EVENT.sub("", f".{text[label.end() : end]}")[1:].strip().strip("|").strip(),
            bool(label["before"] or label["after"]),
        )
        for label, end in zip(labels, ends, strict=False)
    ]


def is_dialogue(turns: Sequence[Turn]) -> bool:
    """Unlike in "Staff: kind. Food: cold.", somebody speaks again, or the turns have times."""
    names = [turn.speaker for turn in turns]
    if len(set(names)) < 2:
        return False
    if len(set(names)) < len(names) or all(turn.is_timed for turn in turns):
        return True
    is_speech = [bool(re.match(r".*[.!?。！？]|(\S+ +){2}", turn.words)) for turn in turns]
    return (
        any(re.fullmatch(rf"(?i:{_CUSTOMERS})[\d\W]*", name) for name in names)
        and any(map(is_agent, names))
        and (all(is_speech) or (len(turns) == 2 and any(is_speech)))
    )


def customers_in(turns: Sequence[Turn]) -> set[str]:
    """The speakers who are called customers, or else all who are not called agents."""
    names = {turn.speaker for turn in turns}
    return set(filter(is_customer, names)) or {name for name in names if not is_agent(name)}


def has_obvious_customer(turns: Sequence[Turn]) -> bool:
    return len(found := customers_in(turns)) <= 1 or all(map(is_customer, found))


def kept_turns(texts: pa.Array, speakers: Sequence[str]) -> pa.Array:
    """Of each transcript, the turns of these speakers, or of the customer. Other texts stay."""

    def kept(written: str | None, plain: str) -> str | None:
        turns = turns_of(plain, speakers)
        names = {turn.speaker for turn in turns}
        wanted = {n for n in names if is_chosen(n, speakers)} if speakers else customers_in(turns)
        has_a_side = any(is_customer(name) or _has_role("agent|bot", name) for name in names)
        if not (is_dialogue(turns) or has_a_side or (speakers and wanted)):
            return written
        # An empty line ends a sentence, whatever its punctuation.
        return "\n\n".join(turn.words for turn in turns if turn.speaker in wanted and turn.words)

    return pa.array(map(kept, texts.to_pylist(), plain_transcripts(texts)), pa.string())


def _has_role(roles: str, name: str) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return bool(re.search(rf"(?i)(?<![^\W\d_])(?:{roles})(?![^\W\d_])", spaced))


def _names_a_speaker(label: re.Match[str], known: set[str]) -> bool:
    name = label["name"]
    if name.casefold() in known:
        return True
    first, *others = re.sub(r"\(.*", "", name).split()
    roles = f"{_CUSTOMERS}|{_AGENTS}"
    is_prose = any(
        word[0].islower() and not _has_role(f"{roles}|de|van|von|da|di|from", word)
        for word in others
    )
    is_a_role = re.fullmatch(rf"(?i)(?:(?:live|chat|web|website|virtual|end) )+(?:{roles})", name)
    if (is_prose and not is_a_role) or _FIELDS.fullmatch(name):
        return False
    if label["before"] or label["after"]:
        return bool(label["colon"]) or first[0].isupper()
    return bool(label["colon"] or re.fullmatch(rf"(?i:{roles})[\d\W]*", name))
