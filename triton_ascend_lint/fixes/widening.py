"""Fixes that widen a value. Each is tried out on every trace of the file, to see what else changes its dtype.

The trial knows no promotion of its own: it gives each operation the widened operand, and asks its description again.
"""

from __future__ import annotations

import ast
import copy
from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import islice

from triton_ascend_lint.budget import FAR, LOOK_BACK
from triton_ascend_lint.fixes import edits
from triton_ascend_lint.fixes.branches import folded
from triton_ascend_lint.fixes.intent import counts_on_rounding, counts_on_wrapping, is_compensated
from triton_ascend_lint.kernel.ops.casts import is_bitcast
from triton_ascend_lint.kernel.ops.reductions import combined_operands
from triton_ascend_lint.kernel.ops.registry import OPERATIONS
from triton_ascend_lint.kernel.trace import Op, Trace, Value
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.kernel.types import known
from triton_ascend_lint.kernel.values import tuple_of
from triton_ascend_lint.lint.checked_file import CheckedFile
from triton_ascend_lint.lint.report import Change, Remedy
from triton_ascend_lint.memo import remembered
from triton_ascend_lint.queries.origins import carriers
from triton_ascend_lint.syntax import walk
from triton_ascend_lint.target.dtypes import BITS, FP8, FP32, HALVES, INT32, INTEGERS, TL_NAME, DType

#: What each wide dtype holds exactly.
NARROWER = {FP32: HALVES | FP8, INT32: frozenset(each for each in INTEGERS if BITS[each] < 32)}
# Once this many fixes in a file have reached too far, the rest get a short reach, which keeps a long kernel cheap.
_PATIENCE = 24


def widen_operand(file: CheckedFile, op: Op, operand: Value, wide: DType) -> Remedy | None:
    """Make the operand of a reduction wide, from the first operation on that can overflow or round.

    A value that other code uses too stays as it is, and is cast where it enters what feeds only the reduction.
    """
    narrow, survey = NARROWER[wide], _survey_of(file)
    whole = survey.cone(operand, narrow)
    if whole is None:
        return widen_argument(file, op, "input", wide)
    sources = [each for each in whole if not carriers(each, narrow)]
    only_loads = wide == FP32 and all(each.name == "load" for each in sources)
    if only_loads and survey.only_feed_sums(sources) and (fix := _widen_loads(file, sources)):
        return fix
    cone = _feeding_only(op, whole)
    trial = _Trial(file, wide, cone)
    inexact = [each for each in (*whole, op) if _may_lose(each) and each not in sources]
    for each in inexact:
        if (each is op or each in cone) and each not in trial.changed:
            trial.widen_an_argument(each)
    # Terms that still wrap cancel out only in a sum that wraps too.
    is_partial = wide != FP32 and not {*cone, op}.issuperset(inexact)
    fix = trial.remedy()
    return fix and fix._replace(safe=fix.safe and not is_partial)


def _may_lose(op: Op) -> bool:
    return not op.is_a(Trait.EXACT, Trait.BITWISE) and op.result.cond is None


def _feeding_only(reduction: Op, cone: list[Op]) -> list[Op]:
    """The part of a cone that nothing else takes a value from."""
    inside = {*cone, reduction}
    leaking = [op for op in cone if not all(each in inside or each.is_a(Trait.RECORDS) for each in op.users)]
    for op in leaking:
        if op in inside:
            inside.remove(op)
            leaking += (each.op for each in op.inputs if each.op and each.op is not reduction)
    return [op for op in cone if op in inside]


def widen_argument(file: CheckedFile, op: Op, name: str, wide: DType) -> Remedy | None:
    """Cast one argument where it is written."""
    trial = _Trial(file, wide)
    trial.widen_argument(op, name)
    return trial.remedy()


def widen_from_the_start(file: CheckedFile, value: Value, wide: DType) -> Remedy | None:
    """Make a value wide where it is loaded or created."""
    trial = _Trial(file, wide)
    trial.widen_sources(value)
    return trial.remedy()


def compute_in_fp32(file: CheckedFile, op: Op, names: list[str]) -> Remedy | None:
    """Widen some arguments of a function, and give its result the dtype that it had, where the kernel can name that."""
    twins = _survey_of(file).places[op.node, op.name]
    sites = [site for name in names if (site := op.site_of(name))]
    shared = set.intersection(*(set(_dtype_spellings(each)) for each in twins))
    back = next((each for each in _dtype_spellings(op) if each in shared), None)
    if back and len(sites) == len(names) and not any(each.args[name].constexpr for each in twins for name in names):
        is_safe = not op.calls and all(
            each.args[name].types.within(HALVES | {FP32}) for each in twins for name in names
        )
        steps = [edits.cast(op, FP32, each) for each in sites]
        return edits.remedy(
            *steps, [] if all(map(_is_cast_at_once, twins)) else edits.cast_as(op.site, back), safe=is_safe
        )
    trial = _Trial(file, FP32)
    for name in names:
        trial.widen_argument(op, name)
    return trial.remedy()


def _is_cast_at_once(op: Op) -> bool:
    return (
        len(op.users) == 1
        and op.users[0].name == "cast"
        and len(op.users[0].args) == 2
        and op.users[0].site_of("input") == op.site
    )


def _dtype_spellings(op: Op) -> list[str]:
    """The ways to write the dtype of an operation's result: through a variable in its text, a pointer, or by name."""
    wanted, spellings = op.result.types, []
    for inner in (op, *op.upstream(lambda each: op.site.contains(each.site))):
        for name, value in inner.args.items() if op.site.contains(inner.site) else ():
            site = inner.site_of(name)
            if site and site.form == "Name" and value.types == wanted and not value.constexpr:
                spellings.append(site.text + (".dtype.element_ty" if value.pointer else ".dtype"))
    named = wanted.only and edits.spell(op, TL_NAME.get(wanted.only, ""))
    return [*spellings, named] if named else spellings


def _widen_loads(file: CheckedFile, loads: list[Op]) -> Remedy | None:
    """The plainest fix, but also the one that changes most. It is offered only when nothing else needs care."""
    trial = _Trial(file, FP32)
    for each in loads:
        trial.widen_result(each)
    fix = trial.remedy()
    return fix if fix and fix.safe and not trial.narrowed_again else None


class _Survey:
    """What the trials on one file share."""

    def __init__(self, file: CheckedFile) -> None:
        #: The operations that each piece of text stands for, in all traces.
        self.places: dict[Hashable, list[Op]] = {}
        self.overruns = 0
        for trace in file.traces:
            for op in trace.ops:
                self.places.setdefault((op.node, op.name), []).append(op)

    @property
    def reach(self) -> int:
        """How many operations a fix is followed through. It shrinks where that keeps proving too few."""
        return FAR if self.overruns < _PATIENCE else LOOK_BACK

    def cone(self, value: Value, narrow: frozenset[DType], stop: str = "") -> list[Op] | None:
        """The operations that compute a value in a narrow dtype, in order. None when there are too many."""
        found = dict.fromkeys([value.op] if value.op else [])
        pending = list(found)
        while pending and len(found) <= self.reach:
            op = pending.pop()
            operands = carriers(op, narrow) if op.name != stop else []
            new = {each.op: None for each in operands if each.op and each.op not in found}
            found.update(new)
            pending += new
        self.overruns += bool(pending)
        return None if pending or not found else sorted(found, key=lambda op: op.index)

    def only_feed_sums(self, loads: list[Op]) -> bool:
        """Whether all that is computed from these loads ends in sums, with no branch left out that may use them."""
        for load in (twin for each in loads for twin in self.places[each.node, each.name]):
            if folded(load.trace):
                return False
            reached = list(islice(load.downstream(lambda op: not _is_sum(op)), self.reach + 1))
            others = (op for op in reached if not _is_sum(op))
            if len(reached) > self.reach or any(
                op.is_a(Trait.WRITES, Trait.STATES_DTYPE) or not op.users for op in others
            ):
                return False
        return True


def _is_sum(op: Op) -> bool:
    return op.is_a(Trait.REDUCES, Trait.SCANS) and all(each in ("add", "mul") for _, each in combined_operands(op))


_survey_of = remembered(_Survey)


class _Trial:
    """Edits, and the operations whose result they widen. `cone` holds those that must end up wide on every path."""

    def __init__(self, file: CheckedFile, wide: DType, cone: Iterable[Op] = ()) -> None:
        self.changed: set[Op] = set()
        #: Whether a store or `tl.dot` needs the value cast back.
        self.narrowed_again = False
        self._wide, self._narrow, self._cone = wide, NARROWER[wide], set(cone)
        self._survey = _survey_of(file)
        self._places = self._survey.places
        self._followed: Counter[Trace] = Counter()
        self._steps: dict[Hashable, list[Change] | None] = {}
        self._joins: list[Op] = []
        self._safe = self._possible = True

    def remedy(self) -> Remedy | None:
        for join in self._joins:
            for value in carriers(join, self._narrow):
                if self._possible and value.op not in self.changed and not _is_wide(value, self._wide):
                    self._safe = False
                    self.widen_sources(value)
        return edits.remedy(*self._steps.values(), safe=self._safe) if self._possible else None

    def widen_sources(self, value: Value) -> None:
        cone = self._survey.cone(value, self._narrow, stop="zeros_like")
        self._possible &= cone is not None
        for op in cone or ():
            if not carriers(op, self._narrow) or op.name == "zeros_like":
                self.widen_result(op)

    def widen_result(self, op: Op) -> None:
        if op.name == "dot" or "dtype" in OPERATIONS[op.name].required:
            spelling = edits.spell(op, TL_NAME[self._wide])
            plain = spelling and not any(map(op.given, ("fp_downcast_rounding", "overflow_mode", "bitcast")))
            name = "out_dtype" if op.name == "dot" else "dtype"
            step = edits.set_argument(op, name, spelling) if spelling and plain and op.site_of(name) else None
            # Dropping a cast also drops its rounding, which may be there to match a reference.
            self._safe &= op.name != "cast"
        else:
            step = edits.cast(op, self._wide)
        for twin in self._edited(op, "", step):
            if self._is_widened(twin.result):
                self._spread(twin)

    def widen_an_argument(self, op: Op) -> None:
        """One wide operand makes the whole operation wide."""
        narrow = carriers(op, self._narrow)
        names = [name for name, value in op.args.items() if value in narrow and op.site_of(name)]
        names = [name for name in names if not _is_assigned(op, name)]
        if names:
            self.widen_argument(op, names[0])
        elif narrow:
            self.widen_sources(narrow[0])
        else:
            self._possible = False

    def widen_argument(self, op: Op, name: str) -> None:
        site = op.site_of(name)
        is_plain = site and op.args[name].items is None and not site.text.startswith("*") and not _is_assigned(op, name)
        for twin in self._edited(op, name, edits.cast(op, self._wide, site) if is_plain else None):
            if name in twin.args and self._is_widened(twin.args[name]) and self._passes_on(twin, name):
                self._spread(twin)

    def _edited(self, op: Op, name: str, step: list[Change] | None) -> list[Op]:
        """Record an edit, and give every operation that its text stands for, unless that was done before."""
        if (op.node, name) in self._steps:
            return []
        self._steps[op.node, name] = step
        self._possible &= step is not None
        # A helper may have callers in other files.
        self._safe &= not op.calls
        return self._places[op.node, op.name]

    def _is_widened(self, value: Value) -> bool:
        """Whether a cast changes this value's dtype. It must not be one that the wide dtype cannot hold."""
        self._possible &= value.types.within(self._narrow | {self._wide}) and not value.constexpr
        return not _is_wide(value, self._wide)

    def _spread(self, start: Op) -> None:
        pending = [start]
        while pending and self._possible:
            op = pending.pop()
            if op in self.changed:
                continue
            self._followed[op.trace] += len(op.users)
            if self._followed[op.trace] > self._survey.reach:
                self._survey.overruns += 1
                self._possible = False
                return
            self.changed.add(op)
            # A result that nothing takes is returned to a caller that is not in view.
            self._safe &= op not in op.trace.dtype_reads and (bool(op.users) or op.name == "merge")
            self._safe &= not (self._safe and self._wide == FP32 and is_compensated(op))
            for user in op.users:
                taken = [n for n, each in user.args.items() if any(v.op is op for v in each.items or (each,))]
                pending += [user for name in taken if self._passes_on(user, name)]

    def _passes_on(self, op: Op, name: str) -> bool:
        """Give `op` a widened argument, and tell whether its result is widened too."""
        pointer = op.operand.pointer
        if op.is_a(Trait.OPAQUE, "atomic_cas", "dot_scaled") or name == "mask" or is_bitcast(op):
            self._possible = False
        elif op.name == "dot" and name == "acc":
            self.widen_result(op)
        elif op.name == "dot" or (op.name == "store" and pointer and pointer.block):
            self._narrow_again(op, name)
        elif op.is_a(Trait.BITWISE) or op.given("fp_downcast_rounding") or op.given("overflow_mode"):
            self._safe = False
        counts_on = counts_on_rounding if self._wide == FP32 else counts_on_wrapping
        self._safe &= not counts_on(op, op.args[name], self._narrow)
        if op.is_a(Trait.ONE_DTYPE) and (op.name != "merge" or op in self._cone or not self._is_static(op)):
            self._joins.append(op)
            self._safe &= op.name != "carry"
        return self._changes_result(op, name)

    def _changes_result(self, op: Op, name: str) -> bool:
        result_of, twin, given = OPERATIONS[op.name].result, copy.copy(op), op.args[name]
        parts = [each.copy() for each in given.parts]
        for each in parts:
            each.types = known(self._wide) if each.types.possible & self._narrow else each.types
        twin.args = {**op.args, name: parts[0] if given.items is None else tuple_of(parts)}
        pairs = zip(op.result.parts, result_of(twin).parts, strict=False) if result_of else ()
        return any(old.types != new.types and old.types.possible & self._narrow for old, new in pairs)

    def _is_static(self, merge: Op) -> bool:
        """Whether only one side is compiled, so that the two may differ in dtype."""
        branches = self._places.get((merge.node, "branch"), [])
        return bool(branches) and branches[0].operand.constexpr

    def _narrow_again(self, op: Op, name: str) -> None:
        """`tl.dot` and a store through a block pointer convert nothing, so they get the dtype that they had."""
        self.narrowed_again = True
        self._safe &= op.name == "store"
        twins, site = self._places[op.node, op.name], op.site_of(name)
        dtypes = {each.args[name].types.only for each in twins if name in each.args}
        address = op.operand.pointer
        pointers = address.bases if address else op.args[name].types.varies_with
        spelling, only = None, dtypes.pop() if len(dtypes) == 1 else None
        # A dtype that is written out would be wrong for any caller that tal does not see, and so in any helper.
        if pointers and not op.calls and _stays_a_pointer(op.trace, min(pointers)) and (address or not only):
            spelling = f"{min(pointers)}.dtype.element_ty"
        elif only and not op.calls:
            spelling = edits.spell(op, TL_NAME[only])
        self._steps[op.node, name, "back"] = edits.cast_as(site, spelling) if site and spelling else None


def _stays_a_pointer(trace: Trace, parameter: str) -> bool:
    """Whether a parameter is a plain pointer all through its kernel. It may be advanced."""
    rebound = (each for each in walk.statements(trace.kernel.body) if not isinstance(each, ast.AugAssign))
    names = (name.id for each in rebound for target in walk.targets(each) for name in walk.target_names(target))
    return bool(trace.parameters[parameter].result.pointer) and parameter not in names


def _is_wide(value: Value, wide: DType) -> bool:
    return value.types.within({wide})


def _is_assigned(op: Op, name: str) -> bool:
    """Whether an argument is the target of `x *= y`, which is no place for a cast."""
    return name == "x" and edits.wrap(op.site, "", "") is None
