"""Keep results and the project index between runs.

A result is reused while the file, the settings, and every answer that analysis got from the project are the same.
"""

from __future__ import annotations

from triton_ascend_lint.lint.findings import FileResult, Finding, KernelSummary
from triton_ascend_lint.memo import Store
from triton_ascend_lint.project.index import IndexEntries, Project, digest
from triton_ascend_lint.run.job import Job
from triton_ascend_lint.words import from_data, to_data


class Cache:
    def __init__(self, root: str, store: Store) -> None:
        self._root, self._store = root, store
        self.index: IndexEntries = store.get(root) or {}

    def save_index(self, project: Project) -> None:
        if project.is_indexed and project.entries != self.index:
            self._store[self._root] = project.entries

    def get(self, job: Job, project: Project) -> FileResult | None:
        stored = self._store.get(self._name(job))
        if not stored or stored["key"] != _key(job):
            return None
        unchanged = stored["project"] is not None and stored["project"] == project.fingerprint
        for question, answer in stored["consulted"]:
            if not (unchanged and question[0] == "users") and project.answer(*question) != answer:
                return None
        findings = tuple(map(Finding.from_fields, stored["findings"]))
        return FileResult(
            findings,
            stored["kernels"],
            rules=tuple(stored["rules"]),
            summaries=tuple(KernelSummary(*each) for each in from_data(stored["summaries"])),
            launched=tuple(map(tuple, stored["launched"])),
            sources=tuple(stored["sources"]),
            plans=tuple({**each, "skipped": from_data(each["skipped"])} for each in stored["plans"]),
        )

    def _name(self, job: Job) -> str:
        return f"{self._root}\n{job.path}\n{job.settings.task}"

    def put(self, job: Job, project: Project, result: FileResult) -> None:
        if not result.faults:
            searched = any(question[0] == "users" for question, _ in result.consulted)
            validity = {"key": _key(job), "project": project.fingerprint if searched else None}
            self._store[self._name(job)] = {
                **validity,
                **result._asdict(),
                "findings": to_data(result.findings),
                "plans": [{**each, "skipped": to_data(each["skipped"])} for each in result.plans],
                "summaries": to_data(result.summaries),
            }


def _key(job: Job) -> str:
    return digest(job.data) + digest(repr((job.settings, job.unread)).encode(errors="replace"))
