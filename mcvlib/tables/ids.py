"""Finding the same sample or taxon in two files, after a tool has changed its id in one."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable

from mcvlib._utils.checks import counted, key, listing

_BEFORE_SUFFIX = re.compile(r"[._\- ;](?=.*[A-Za-z])")


def as_in_r(text: str) -> str:
    """An id as R's ``make.names`` leaves it.

    >>> as_in_r("1-a")
    'X1.a'
    """
    return re.sub(r"[^\w.]", ".", text if re.match(r"[^\W\d_]|\.(?!\d)", text) else f"X{text}")


def _stems(text: str) -> list[str]:
    """What an id may have been before a suffix was added, the longest first."""
    return [as_in_r(text[: cut.start()]) for cut in _BEFORE_SUFFIX.finditer(text)][::-1]


def recogniser(known: Iterable[str]) -> Callable[[str], bool]:
    """A test of whether an id is, or may be a changed form of, one of these."""
    forms = set(map(as_in_r, known))
    return lambda text: as_in_r(text) in forms or not forms.isdisjoint(_stems(text))


def matched(
    own: Collection[str], other: Collection[str], where: str, suffixes: bool = True
) -> tuple[dict[str, str], list[str]]:
    """The other id of each of the table's own that is spelt differently ``where``, and a note.

    A tool adds its suffix to every id, so suffixes count only if no id matches as it is.
    """
    shared = set(own).intersection(other)
    own, other = ([each for each in side if each not in shared] for side in (own, other))
    if not own or not other:
        return {}, []
    pairs, cause = _pairs(own, other, lambda text: [as_in_r(text)]), "R has changed them"
    if suffixes and not pairs and not shared:
        pairs = _pairs(own, other, _stems) or [(a, b) for b, a in _pairs(other, own, _stems)]
        cause = "one side has a suffix"
    for side in (0, 1):
        partners = defaultdict(list)
        for pair in pairs:
            partners[pair[side]].append(pair[1 - side])
        if doubtful := next((each for each in partners.items() if len(each[1]) > 1), None):
            raise ValueError(
                f"The ids of the table and {where} differ, as if {cause}, and {doubtful[0]!r} "
                f"could be any of {listing(doubtful[1])}. Spell the ids alike in both."
            )
    if not pairs:
        return {}, []
    return dict(pairs), [
        f"Matched {counted(len(pairs), 'id')} to {where} although {cause}: "
        f"{pairs[0][0]!r} is {pairs[0][1]!r}."
    ]


def _pairs(
    own: Iterable[str], other: Iterable[str], forms: Callable[[str], list[str]]
) -> list[tuple[str, str]]:
    known = defaultdict(list)
    for text in other:
        known[as_in_r(text)].append(text)
    return [
        (text, partner)
        for text in own
        for partner in next((known[form] for form in forms(text) if form in known), [])
    ]


def refuse_lookalikes(own: Iterable[str], other: Iterable[str], where: str) -> None:
    """Unmatched ids such as `s01` and `S1` are a slip, not a sample that is missing."""

    def plain(text: str) -> tuple[str, ...]:
        return tuple(key(run).lstrip("0") for run in re.findall(r"\d+|[^\W\d_]+", text))

    known = {plain(text): text for text in other}
    for text in own:
        if plain(text) in known:
            raise ValueError(
                f"The table has the sample {text!r}, but {where} has {known[plain(text)]!r}, which "
                "differs in case, punctuation or leading zeros. Spell the ids alike in both."
            )
