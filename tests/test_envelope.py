"""The envelope spares searches for accesses out of bounds, so it must hold every point that one could find."""

import pytest

from tests.marked import FIXTURES
from tests.tools.compiler import analysed
from triton_ascend_lint.kernel.ops.memory import mask_of
from triton_ascend_lint.kernel.traits import Trait
from triton_ascend_lint.queries.bounds.buffers import target_of
from triton_ascend_lint.queries.bounds.envelope import Envelope
from triton_ascend_lint.queries.bounds.points import Search, Space
from triton_ascend_lint.queries.bounds.unknowns import Unknowns, few, odd


@pytest.mark.parametrize("name", ["tal309_bounds.py", "tal311_gaps.py", "tal505.py"])
def test_no_point_lies_outside_it(name):
    gaps = []
    for op in (each for trace in analysed(FIXTURES / "rules" / name).traces for each in trace.find(Trait.ACCESSES)):
        if target := target_of(op):
            space = Space(op, target.offset, [mask_of(op)])
            unknowns = Unknowns(space.terms, space.conditions)
            examples = (unknowns.example(each, unknowns.opposite_cases[0], unknowns.layouts[0]) for each in (odd, few))
            for example in filter(None, examples):
                points = {sign: Search(space, example).extreme(sign) for sign in (1, -1)}
                gaps += [Envelope(example).reach(space, sign) - sign * at.address for sign, at in points.items() if at]
    assert min(gaps) == 0
    assert gaps.count(0) > len(gaps) / 2, "it is too loose to spare any search"
