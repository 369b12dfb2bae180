"""`--follow-launches`: also check the files whose findings rest on the given ones.

`neighbours` names the files that may. Each is checked, and kept if its analysis read one of the given files.
"""

from __future__ import annotations

import os

from triton_ascend_lint.lint.findings import CheckResult, FileResult, Related
from triton_ascend_lint.project.files import python_files
from triton_ascend_lint.project.index import repository_of
from triton_ascend_lint.project.neighbours import Link, neighbours
from triton_ascend_lint.run.runner import Progress, Run
from triton_ascend_lint.words import words


def check_following(
    run: Run, paths: list[str], force_exclude: bool, jobs: int | None, progress: Progress | None
) -> CheckResult:
    own = set(run.files(paths, force_exclude))
    # A file that the config leaves out may still launch a kernel that it leaves in.
    places = map(os.path.abspath, paths)
    given = {each for place in places for each in (python_files(place) if os.path.isdir(place) else [place])}
    links = _links(run, given, own)
    result = run.check(paths, force_exclude, jobs, progress, also=list(links))
    followed = {path: link for path, link in links.items() if _rests_on(result.by_file.get(path), given)}
    result = result.without(links.keys() - followed.keys())
    for path, link in followed.items():
        result.followed[path] = Related(link.path, link.span, words("`{name}` leads to it", name=link.name))
    result.given = given
    return result


def _links(run: Run, given: set[str], own: set[str]) -> dict[str, Link]:
    by_folder: dict[str, list[str]] = {}
    for path in sorted(given):
        by_folder.setdefault(os.path.dirname(path), []).append(path)
    by_root: dict[str, list[str]] = {}
    for folder, paths in by_folder.items():
        # A script outside every package is a project of its own, and yet launches the repository's kernels.
        repository = None if run.configs.for_folder(folder).root else repository_of(folder)
        by_root.setdefault(repository or run.root_of(paths[0]), []).extend(paths)
    found: dict[str, Link] = {}
    for root, paths in by_root.items():
        project = run.project(root)
        if others := {each for each in project.entries if each not in own and run.configs.for_file(each).covers(each)}:
            found.update((path, link) for path, link in neighbours(project, paths).items() if path in others)
    return found


def _rests_on(result: FileResult | None, given: set[str]) -> bool:
    """A file that could not be analysed may."""
    return result is not None and (bool(result.faults) or result.rules == () or not given.isdisjoint(result.sources))
