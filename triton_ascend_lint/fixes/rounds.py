"""Fix files in memory, round after round, until nothing is left to fix."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Generator

from triton_ascend_lint.fixes.combining import Shift, compatible, edits_of
from triton_ascend_lint.fixes.gathering import gathered
from triton_ascend_lint.fixes.splicing import edited
from triton_ascend_lint.lint.findings import Finding
from triton_ascend_lint.words import words

#: Rounds that leave no fewer fixes to make than there were.
_MAX_STALLS = 10

#: What is found in a text, and those of the findings that are to be fixed.
Found = tuple[list[Finding], list[Finding]]
#: It yields each text that it needs checked, and is sent what was found.
Asking = Generator[bytes, Found, None]


class Rounds:
    """The fixing of one file. A fix that fails is set aside, and the others are still made."""

    def __init__(self, path: str, original: bytes, is_shown: Callable[[Finding], bool]) -> None:
        self._path, self._original, self._is_shown = path, original, is_shown
        self.text = original
        self.faults: list[str] = []
        #: The findings of the original text, and for each that is still there, what it has become.
        self._shown: list[Finding] = []
        self._left: list[Finding] = []
        self._unsettled: set[str] = set()
        self._failed: set[tuple[str, str | None, str]] = set()

    @property
    def mended(self) -> int:
        """How many of the findings that the user was shown are gone."""
        left = Counter((each.code, each.kernel) for each in self._left)
        # The places of one finding count as one, when any of them is gone.
        shown = Counter((each.code, each.kernel) for each in gathered(self._shown))
        places = Counter((each.code, each.kernel) for each in self._shown)
        return ((places - left) & shown).total()

    def run(self) -> Asking:
        first = found = yield self.text
        self._shown = self._left = list(filter(self._is_shown, first[0]))
        fewest, stalls = len(first[1]), 0
        while wanted := [each for each in found[1] if not self._is_set_aside(each)]:
            stalls, fewest = 0 if len(wanted) < fewest else stalls + 1, min(fewest, len(wanted))
            if stalls > _MAX_STALLS:
                self._unsettled.add(wanted[0].code)
                self.faults.append(
                    words(
                        "{path}: the fixes of {code} were left out, as they do not settle",
                        path=self._path,
                        code=wanted[0].code,
                    )
                )
                self.text, self._left, found, fewest, stalls = self._original, self._shown, first, len(first[1]), 0
            else:
                found = yield from self._round(compatible(wanted)[0], found)
        self.faults = list(dict.fromkeys(self.faults))

    def _is_set_aside(self, finding: Finding) -> bool:
        return finding.code in self._unsettled or _name_of(finding) in self._failed

    def _round(self, batch: list[Finding], found: Found) -> Generator[bytes, Found, Found]:
        """Makes the fixes, or as many of the first as work. The rest come up again, unless none works."""
        while True:
            edits = edits_of(batch)
            if (text := edited(self._path, self.text, edits)) is not None:
                after, shift = (yield text), Shift(edits)
                # They were tried with all the file's safe fixes, but a baseline may have held some of those back.
                if not all(each.fix and each.fix.safe for each in batch) or not shift.added(found[0], after[0]):
                    now = {shift.after(each): each for each in after[0]}
                    self.text, self._left = text, [now[key] for key in map(shift.before, self._left) if key in now]
                    return after
            if len(batch) == 1:
                self._failed.add(_name_of(batch[0]))
                place, code = f"{self._path}:{batch[0].span.line}", batch[0].code
                self.faults += [
                    words("{place}: the fix of {code} was left out, as it would not parse", place=place, code=code)
                ] * (text is None)
                return found
            batch = batch[: len(batch) // 2]


def _name_of(finding: Finding) -> tuple[str, str | None, str]:
    return finding.code, finding.kernel, finding.expression
