"""Finding the days that a question names: "last Tuesday", "in May 2023", "25-27 November".

The phrases are those of `core.text.day_phrases`. This is what running text adds: the words that
show a phrase to be a time, the tense that says which way to look, and ranges.
"""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from ...core.text import day_phrases as phrases
from ...core.text.day_phrases import AHEAD, BACK, MONTH_NAMES, Days, Phrase

_MONTH, _DAY, _YEAR = phrases.MONTH_NAME, phrases.DAY_NUMBER, phrases.YEAR_NUMBER

_TO = r"(?:to|until|till|through)\b|\.\.|[-–—/]"
_JOIN = rf" ?(?P<join>{_TO}|and|or|&) ?"
_OTHER_DAY = r"(?P<other>\d\d?)(?:st|nd|rd|th)?\b"
_NO_MONTH = f"(?! (?:{'|'.join(name[:3] for name in MONTH_NAMES)}))"
_OF_YEAR = r"(?P<of>,? (?:19|20|21)\d\d\b)?"
#: Patterns for two days that share a month, such as "25-27 November", each with its expansion into
#: two full dates.
_SHORTHANDS = [
    (re.compile(rf"(?<![\w-]){pattern}"), whole)
    for pattern, whole in [
        (
            rf"{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d){_JOIN}(?P<other>\d\d-\d\d)\b",
            r"\g<year>-\g<month>-\g<day> \g<join> \g<year>-\g<other>",
        ),
        (
            rf"(?P<month>\d{{4}}-\d\d)-(?P<day>\d\d){_JOIN}(?P<other>\d\d)\b",
            r"\g<month>-\g<day> \g<join> \g<month>-\g<other>",
        ),
        (
            rf"{_DAY}{_JOIN}(?:the )?{_OTHER_DAY} (?:of )?{_MONTH}{_OF_YEAR}",
            r"\g<day> \g<month>\g<of> \g<join> \g<other> \g<month>\g<of>",
        ),
        (
            rf"{_MONTH} {_DAY}{_JOIN}{_OTHER_DAY}{_NO_MONTH}{_OF_YEAR}",
            r"\g<day> \g<month>\g<of> \g<join> \g<other> \g<month>\g<of>",
        ),
    ]
]

#: Every period has one of these in it. Most questions have none, and need no closer look.
_ANY_TIME = re.compile(
    rf"\d|day|night|morning|afternoon|evening|tomorrow|tmr|week|month|year|hour|recently|lately|\b{_MONTH}"
)


@dataclass(frozen=True)
class Period:
    #: The possible readings, each a tuple of (first day, last day) spans. A date with no year has a
    #: reading for each recent year.
    readings: tuple[tuple[Days, ...], ...]
    #: The words that named it.
    words: str

    @property
    def spans(self) -> list[Days]:
        return [reading[0] for reading in self.readings]


def find_period(question: str, today: date) -> Period | None:
    """The first period named in a lower-case question, with those that are joined on to it."""
    if not _ANY_TIME.search(question):
        return None
    shorthand = ""
    for pattern, whole in _SHORTHANDS:
        if match := pattern.search(question):
            question, shorthand = pattern.sub(whole, question, count=1), f" {match[0]}"
            break
    period = _compound(question, today)
    return period and Period(period.readings, period.words + shorthand)


def _compound(question: str, today: date) -> Period | None:
    if between := re.search(
        rf"\b(?:between|from) (.{{3,30}}?) (?:and|{_TO}) (.{{3,30}})", question
    ):
        first, last = (_bare(part, today) for part in between.groups())
        if first and last:
            return _range(first, last)
    if (since := re.search(r"\bsince (.{3,30})", question)) and (period := _bare(since[1], today)):
        start = next((span[0] for span in period.spans if span[0] <= today), today)
        return Period((((start, today),),), f"since {period.words}")
    period = _named(question, today)
    rest = question.partition(period.words)[2] if period else ""
    while period and (joined := re.match(rf" ?(?:(?P<to>{_TO})|, and |,|and |or |&) ?", rest)):
        rest = rest[joined.end() :]
        other = _bare(rest[:30], today)
        said = re.sub("^(on|in) ", "", other.words) if other else ""
        if not other or not re.match(rf"(on |in |the )?{re.escape(said)}", rest):
            break
        rest = rest.partition(said)[2]
        period = _range(period, other) if joined["to"] else _union(period, other)
    return period


def _bare(words: str, today: date) -> Period | None:
    """Read a period whose preposition came earlier, as in the second half of a range."""
    return _named(f"on {words}", today) or _named(f"in {words}", today)


def _range(first: Period, last: Period) -> Period:
    readings = []
    # With no year, each end is read in every recent one.
    for _, end in last.spans:
        start = next((start for start, _ in first.spans if start <= end), first.spans[0][0])
        # Weekdays look back, so "Friday to Monday" and "Monday to Friday" may come reversed.
        readings.append(((start if start <= end else start - timedelta(7), end),))
    return Period(tuple(readings[: len(first.spans)]), f"between {first.words} {last.words}")


def _union(first: Period, other: Period) -> Period:
    both = zip(first.readings, other.readings, strict=False)
    return Period(tuple(one + two for one, two in both), f"{first.words} {other.words}")


def _named(question: str, today: date) -> Period | None:
    for cue, phrase, direction in _CUES:
        if match := re.search(rf"\b{cue}(?P<phrase>{phrase.pattern})", question):
            try:
                spans = phrase.read(match.groupdict(), today, direction)
            except (ValueError, OverflowError):
                continue
            if spans:
                # A cue that can be far from the phrase is not counted among the period's words.
                words = match["phrase"] if ".*" in cue else match[0]
                return Period(tuple((span,) for span in spans), words)
    return None


#: A weekday is the last one, unless the question is in the present or the future.
_NOT_PAST = (
    r"^(?!.*\b(?:did|was|were|had|happened)\b)"
    r"(?=.*\b(?:due|upcoming|scheduled|planned|what(?:'s| is) on|(?:do|am|are|will) (?:i|we))\b)"
    r".*?\b"
)
#: In a sentence, "sat" and "sun" are not days.
_IN_FULL = r"(?=[a-z]+day\b)"
_LATELY = Phrase(r"(?:recently|lately)\b", lambda _, today, __: [(today - timedelta(14), today)])
#: In the order in which they are tried: what must come before a phrase, and which way it looks.
_CUES = [
    ("", phrases.ISO_DAY, BACK),
    ("", phrases.DAY_MONTH, BACK),
    ("", phrases.MONTH_DAY, BACK),
    ("", phrases.MONTH_YEAR, BACK),
    # On their own, "may" and "march" are usually not months.
    (r"(?:(?:in|during|of|this|early|late|mid)[ -]|(?=last))", phrases.MONTH, BACK),
    ("", phrases.NAMED_DAY, BACK),
    (_IN_FULL, phrases.WEEKDAY_OF_WEEK, BACK),
    (rf"(?=(?:next|this coming) {_IN_FULL})", phrases.WEEKDAY, AHEAD),
    (rf"{_NOT_PAST}(?<!last )(?<!past ){_IN_FULL}", phrases.WEEKDAY, AHEAD),
    ("(?=next )", phrases.WEEKEND, AHEAD),
    (rf"{_NOT_PAST}(?:(?=this )|the )", phrases.WEEKEND, AHEAD),
    ("", phrases.COMING, AHEAD),
    (rf"(?:(?=(?:last|this past) {_IN_FULL})|(?:this|on) {_IN_FULL})", phrases.WEEKDAY, BACK),
    ("(?:(?=last |this )|the )", phrases.WEEKEND, BACK),
    ("", phrases.AGO, BACK),
    ("", phrases.TRAILING, BACK),
    # "The previous week" is usually relative to some other event, and "last quarter" may be about a
    # game, so neither counts.
    (r"(?!previous|\w+ quarter)", phrases.WHOLE_UNIT, BACK),
    ("(?:in|during|of|summer|winter|spring|autumn|fall) ", phrases.YEAR, BACK),
    # These two name a time only in a question about the past.
    (rf"(?:did|happened)\b.*?\b{_IN_FULL}", phrases.WEEKDAY, BACK),
    (r"happen.*?\b", _LATELY, BACK),
]
