"""Seeded mutations of the fixtures, of `# tal:` comments and of config values never crash tal.

`TAL_FUZZ_ROUNDS=5000 pytest tests/test_fuzz.py` runs for longer.
"""

import ast
import copy
import os
import random

import pytest

from tests.command import WRONG
from tests.marked import FIXTURES
from triton_ascend_lint import check
from triton_ascend_lint.config.validating import KEYS

ROUNDS = int(os.environ.get("TAL_FUZZ_ROUNDS", 60))
ODD = "None 0 -1 1e400 2**70 True 'a' b'' ... () [] {} (1,) tl tl.float16 tl.load f'{x}' x[None] x[::0] x.y lambda:0"


def mutate(tree, chance):
    nodes = list(ast.walk(tree))
    expressions = [
        each for each in nodes if isinstance(each, ast.expr) and not isinstance(getattr(each, "ctx", None), ast.Store)
    ]
    node = chance.choice(nodes)
    fields = [(name, value) for name, value in ast.iter_fields(node) if value and isinstance(value, ast.expr | list)]
    if not fields or not expressions:
        return
    name, value = chance.choice(fields)
    other = (
        ast.parse(chance.choice(ODD.split())).body[0].value
        if chance.random() < 0.5
        else copy.deepcopy(chance.choice(expressions))
    )
    if isinstance(value, ast.expr):
        setattr(node, name, other)
    elif isinstance(value[0], ast.expr) and chance.random() < 0.6:
        value[chance.randrange(len(value))] = other
    elif chance.random() < 0.5:
        chance.shuffle(value)
    else:
        value.pop(chance.randrange(len(value)))


def mutants(seed):
    chance = random.Random(seed)
    paths = [
        each for each in sorted(FIXTURES.rglob("*.py")) if "tal001" not in each.name and "projects" not in each.parts
    ]
    for _ in range(ROUNDS):
        tree = ast.parse(chance.choice(paths).read_bytes())
        for _ in range(chance.randint(5, 60)):
            mutate(tree, chance)
        try:
            text = ast.unparse(tree)
            ast.parse(text)
        except (SyntaxError, ValueError, IndexError, AttributeError, TypeError):
            continue
        yield text


@pytest.mark.parametrize("seed", range(3))
def test_mutated_fixtures(project, seed):
    for text in mutants(seed):
        assert not check(project("k.py", text), select="ALL", release="3.2.0,3.5,head").faults, text


def test_comments(project):
    chance = random.Random(0)
    pieces = [*"[],=|#：\t", "ignore", "ignore-file", "dtype", "TAL101", "x_ptr", "fp16", "tal:", "【", "\x1b", "\\"]
    for _ in range(ROUNDS * 3):
        lines = WRONG.split("\n")
        lines[chance.randrange(len(lines))] += "  # tal: " + "".join(chance.choices(pieces, k=chance.randrange(8)))
        result = check(project("k.py", "\n".join(lines)))
        assert not result.faults and {each.code for each in result} <= {"TAL002", "TAL101"}


def test_config_values(tal, project):
    chance = random.Random(0)
    values = [
        '""',
        '"["',
        '"!"',
        '"**/"',
        '"\\\\"',
        '"\\u0000"',
        '"TAL1"',
        '"a2"',
        "3.5",
        "nan",
        "true",
        "2026-01-01",
        '"/"',
    ]
    project("k.py", WRONG)
    for _ in range(ROUNDS * 5):
        value, key = chance.choice(values), chance.choice(values[:8])
        shaped = chance.choice([value, f"[{value}]", f"[[{value}]]", f"{{{key} = {value}}}", f"{{{key} = [{value}]}}"])
        project("tal.toml", f"{chance.choice(KEYS)} = {shaped}")
        ran = tal("check")
        assert ran.status in (0, 1) or ran.err.count("\n") == 1
