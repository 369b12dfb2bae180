"""Bring the translations up to date with the source: new entries are added empty, and stale ones are dropped."""

import ast
from pathlib import Path
from string import Formatter

import click
import polib

from triton_ascend_lint.cli.command import paragraphs_of
from triton_ascend_lint.cli.main import tal
from triton_ascend_lint.lint import registry
from triton_ascend_lint.translation import ENGLISH, LANGUAGES, catalogue_path
from triton_ascend_lint.words import from_english

ROOT = Path(__file__).parents[2]
TRANSLATED = [each for each in LANGUAGES if each != ENGLISH]
_MAKERS = {"fault", "words", "counted"}


def templates():
    """Each template in a call of `fault`, `words` or `counted`, as its place, its id, itself and its argument names."""
    for path in sorted([*ROOT.glob("rules/**/*.py"), *ROOT.glob("triton_ascend_lint/**/*.py")]):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        imported = {each.name for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) for each in node.names}
        makers = _MAKERS if path == ROOT / "triton_ascend_lint" / "words.py" else _MAKERS & imported
        calls = (
            each for each in ast.walk(tree) if isinstance(each, ast.Call) and getattr(each.func, "id", "") in makers
        )
        for call in sorted(calls, key=lambda each: (each.lineno, each.col_offset)):
            place, names = f"{path.relative_to(ROOT).as_posix()}:{call.lineno}", {each.arg for each in call.keywords}
            if call.func.id == "counted":
                yield from ((place, "", ast.literal_eval(each), names | {"count"}) for each in call.args[1:])
            else:
                *named, template = map(ast.literal_eval, call.args)
                yield place, "".join(named), template, names


def _docstrings_and_help():
    context = click.Context(tal)
    for name, command in [
        ("main", tal),
        *((each, tal.get_command(context, each)) for each in tal.list_commands(context)),
    ]:
        options = (each for each in command.params if isinstance(each, click.Option) and each.help and not each.hidden)
        texts = [*paragraphs_of(command), *(from_english(each.help) for each in options)]
        yield from ((f"triton_ascend_lint/cli/{name}.py", each) for each in texts)
    for rule in registry.load().rules:
        if (module := (rule.visitor or rule.check).__module__).startswith("tal_rules."):
            yield f"rules/{module.replace('.', '/')}.py", rule.summary


def wanted():
    """From each template that has something to translate, to the files that use it."""
    found = {}
    uses = [(place.partition(":")[0], template) for place, _, template, _ in templates()]
    for path, template in uses + [(path, each.template) for path, each in _docstrings_and_help()]:
        if any(text for text, *_ in Formatter().parse(template)):
            found.setdefault(template, {})[path] = None
    return found


def placeholders(template):
    return {tuple(field) for _, *field in Formatter().parse(template) if field[0] is not None}


def update(path):
    """Returns how many entries are still to translate. They name no line, so that moving code changes nothing here."""
    catalogue = polib.pofile(str(path), wrapwidth=0)
    old = {each.msgid: each for each in catalogue}
    catalogue.clear()
    for template, files in wanted().items():
        entry = old.get(template) or polib.POEntry(msgid=template, flags=["python-brace-format"])
        entry.occurrences, entry.obsolete = [(each, "") for each in files], False
        catalogue.append(entry)
    catalogue.save(newline="\n")
    return len(catalogue) - len(catalogue.translated_entries())


if __name__ == "__main__":
    for language in TRANSLATED:
        print(f"{catalogue_path(language)}: {update(catalogue_path(language))} entries to translate")
