"""Load rules from the entry point group `tal.rules`, and select among them."""

from __future__ import annotations

import importlib
import pkgutil
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.metadata import entry_points
from types import ModuleType
from typing import NamedTuple

from triton_ascend_lint.errors import UsageError, nearest, suggesting
from triton_ascend_lint.lint.rule import Rule
from triton_ascend_lint.lint.selection import Selection
from triton_ascend_lint.words import together, words

GROUP = "tal.rules"


class Registry(NamedTuple):
    #: In order of code.
    rules: list[Rule]
    #: One message for each plugin that did not load.
    faults: list[str]

    @property
    def codes(self) -> dict[str, str]:
        """From each code and name, in lower case, to the code."""
        return {word.lower(): rule.code for rule in self.rules for word in (rule.code, rule.name)}

    def matching(self, selector: str, where: str = "") -> list[Rule]:
        """The rules that a code, a code prefix, a name or `ALL` means."""
        word = selector.strip().lower()
        found = [
            rule for rule in self.rules if word in ("all", rule.name.lower()) or rule.code.lower().startswith(word)
        ]
        if not found or not word:
            spellings = [word for rule in self.rules for word in (rule.code, rule.name)]
            problem = words("unknown rule `{name}`", name=selector)
            raise UsageError(
                together(where, suggesting(problem, nearest(selector, spellings), words("`tal rule` lists them")))
            )
        return found

    def selected(self, layers: Iterable[Selection]) -> list[Rule]:
        """Each layer refines the one before. Within a layer the more specific selector wins, and then `ignore`."""
        enabled = {rule.code for rule in self.rules if rule.default}
        for layer in layers:
            if layer.select is not None:
                enabled = set()
            choices = [(each, True) for each in (*(layer.select or ()), *layer.extend_select)]
            choices += [(each, False) for each in layer.ignore]
            for selector, wanted in sorted(choices, key=lambda each: self._specificity(each[0])):
                codes = {rule.code for rule in self.matching(selector, layer.origin)}
                enabled = enabled | codes if wanted else enabled - codes
        return [rule for rule in self.rules if rule.code in enabled]

    def asked_for(self, layers: Iterable[Selection]) -> set[str]:
        """The codes that some selector names, and that are not just on by default."""
        selectors = (each for layer in layers for each in (*(layer.select or ()), *layer.extend_select))
        return {rule.code for each in selectors for rule in self.matching(each)}

    def _specificity(self, selector: str) -> int:
        word = selector.strip().lower()
        return 0 if word == "all" else len(self.codes.get(word, word))


def _rules_in(thing: object) -> Iterator[Rule]:
    """An entry point names a rule, a module of rules, or a package of such modules."""
    if isinstance(thing, Rule):
        yield thing
    elif isinstance(thing, ModuleType):
        yield from (each for each in vars(thing).values() if isinstance(each, Rule))
        for module in pkgutil.iter_modules(getattr(thing, "__path__", ()), thing.__name__ + "."):
            yield from _rules_in(importlib.import_module(module.name))


@cache
def load() -> Registry:
    rules: dict[str, Rule] = {}
    faults: list[str] = []
    # The built-in rules come first, so that a plugin cannot take one of their codes.
    for entry in sorted(entry_points(group=GROUP), key=lambda each: (each.value != "tal_rules", each.name)):
        try:
            found = list(_rules_in(entry.load()))
        except Exception as error:
            faults.append(
                words(
                    "the rule plugin `{name}` did not load: {kind}: {error}",
                    name=entry.name,
                    kind=type(error).__name__,
                    error=error,
                )
            )
            continue
        if not found:
            faults.append(words("the rule plugin `{name}` holds no rules", name=entry.name))
        for each in found:
            rival = next(
                (other for other in rules.values() if each.code == other.code or each.name == other.name), each
            )
            if rival is each:
                rules[each.code] = each
            else:
                faults.append(
                    words(
                        "the rule plugin `{name}` reuses the code or name of {code} ({other_name})",
                        name=entry.name,
                        code=rival.code,
                        other_name=rival.name,
                    )
                )
    if not rules and not faults:
        faults.append(
            words("no rules were found; install triton-ascend-lint with pip rather than running it from a checkout")
        )
    return Registry([rules[code] for code in sorted(rules)], faults)
