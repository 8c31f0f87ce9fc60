import pickle
import subprocess
import sys
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stl_oracle import random_formula

from tandem import stl
from tandem.errors import TandemWarning
from tandem.stl.expression import FUNCTIONS
from tandem.stl.node import MAX_DEPTH
from tandem.stl.tokens import SPELLINGS

x, y = stl.Signal("x"), stl.Signal("y")
a, b, c = x > 0, y > 0, x < y


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("G[0,2] (x > 0 -> F[0,1] y > 0)", stl.Always(a >> stl.Eventually(b, (0, 1)), (0, 2))),
        (
            "out = always[0:2]((x>0) implies eventually[0:1000ms](y>0));",
            stl.Always(a >> stl.Eventually(b, (0, 1)), (0, 2)),
        ),
        ("x>0 or y>0 and x<y", a | (b & c)),
        ("!x>0 & y>0 | x<y -> x>0", ((~a & b) | c) >> a),
        ("G x>0 U y>0 and x<y", stl.Always(a).until(b) & c),
        ("H x>0 S[1,inf] O[.5:2] y>0", stl.Historically(a).since(stl.Once(b, (0.5, 2)), 1)),
        ("0 <= x < 5", (stl.Constant(0) <= x) & (x < 5)),
        ("x - y + 2*x/y > -x^2 ** y", x - y + 2 * x / y > -(x ** (2**y))),
        ("pow(x, 2) >= sqrt(abs(min(x, y, 1e-3)))", x**2 >= stl.sqrt(abs(stl.minimum(x, y, 0.001)))),
        ("F Fx > robot@cup.x", stl.Eventually(stl.Signal("Fx") > stl.Signal("robot@cup.x"))),
        ("G F > S # a force", stl.Always(stl.Signal("F") > stl.Signal("S"))),
        ("`speed (m/s)` < 1", stl.Signal("speed (m/s)") < 1),
        ("d = x - y; near = d < 1; F near", stl.Eventually(stl.Named("near", x - y < 1))),
        ("x>0 and{1,2,3} y>0 and x<y", stl.And((a, b, c), (1, 2, 3))),
        ("x>0 U[0,1]{1,2; 3} y>0", stl.Until(a, b, (0, 1), ((1, 2), (3,)))),
        ("□ (x > 0 ∧ ¬ y > 0)", stl.Always(a & ~b)),
    ],
)
def test_text_and_python_build_the_same_formula(text, expected):
    assert stl.parse(text) == expected
    assert hash(stl.parse(text)) == hash(expected)


def test_chained_implication_is_rtamts_and_says_so():
    with pytest.warns(TandemWarning, match="parentheses"):
        assert stl.parse("x>0 -> y>0 -> x<y") == (a >> b) >> c


def test_definitions_come_in_any_order():
    formula = stl.parse("F goal", {"goal": "near and y > 0", "near": "gap < 1", "gap": x - y})
    assert formula == stl.Eventually(stl.Named("goal", stl.Named("near", x - y < 1) & b))
    assert (stl.text(formula, brief=True), formula.signals) == ("F goal", ("x", "y"))


@pytest.mark.parametrize(
    ("define", "message"),
    [
        ({"goal": "a", "a": "not goal"}, "goal -> a -> goal"),
        ({"goal": "x >"}, "definition of 'goal', character 4"),
        ({"goal": 3}, "must be text"),
        ({"gaol": "x > 0"}, "Did you mean 'gaol'"),
    ],
)
def test_bad_definitions(define, message):
    with pytest.raises(stl.FormulaError, match=message):
        stl.parse("F goal", define)


def test_random_formulas_print_back():
    rng = np.random.default_rng(0)
    for _ in range(500):
        formula = random_formula(rng, 4, 0.03, weighted=True)
        assert stl.parse(str(formula)) == formula
        assert stl.english(formula).endswith(".")
    assert stl.parse(str(stl.And(()) | stl.Or(()))) == stl.And(()) | stl.Or(())


NAMES = st.text(min_size=1, max_size=4) | st.sampled_from([*SPELLINGS, *FUNCTIONS, "inf", "s", "e1"])
EXPRESSIONS = st.recursive(
    st.builds(stl.Signal, NAMES) | st.builds(stl.Constant, st.floats(allow_nan=False, allow_infinity=False)),
    lambda inner: st.builds(
        lambda op, two: stl.Operation(op, two[: FUNCTIONS[op].arity]),
        st.sampled_from(list(FUNCTIONS)),
        st.tuples(inner, inner),
    ),
    max_leaves=6,
)


@settings(max_examples=300)
@given(EXPRESSIONS, EXPRESSIONS, NAMES)
def test_any_arithmetic_and_any_name_prints_back(left, right, name):
    formula = stl.Always(stl.Named(name, left < right)) & (right >= left)
    assert stl.parse(str(formula)) == formula


def test_fuzzing_raises_only_our_own_errors():
    rng, parsed = np.random.default_rng(1), 0
    pieces = [*SPELLINGS, *FUNCTIONS, *"()[]{},:;=`#<>. \n\0é$²", "x", "1", "1e999", "0", "inf", "ms", "\ud800"]
    seeds = [str(random_formula(rng, 2, weighted=True)) for _ in range(200)]
    for case in range(10_000):
        text = seeds[case % 200] if case % 4 else ""
        for _ in range(rng.integers(1, 3 if text else 9)):
            at = rng.integers(len(text) + 1)
            text = text[:at] + pieces[rng.integers(len(pieces))] + text[at + rng.integers(3) :]
        try:
            with warnings.catch_warnings(action="ignore", category=TandemWarning):
                formula = stl.parse(text)
        except stl.FormulaSyntaxError as error:
            assert 0 <= error.position <= len(text)
        else:
            assert stl.parse(str(formula)) == formula
            parsed += 1
    assert parsed > 200


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("G[0,2] (x > §)", "expected a signal"),
        ("G[0,2] (x > 0§", r"close the '\(' at character 8"),
        ("G§[2,1] x > 0", "reversed"),
        ("G[§-1,1] x > 0", "0 or more"),
        ("G[0,1§) x > 0", "closed"),
        ("x > 0 §$ y > 0", "expected an operator"),
        ("G x §and y > 0", "after 'x'"),
        ("x §= 1", "Equality"),
        ("§sqr(x) > 0", "Did you mean 'sqrt'"),
        ("§abs(x, y) > 0", "takes 1"),
        ("(x > 0) §+ 1 > 0", "not a formula"),
        ("x > 0 §and{1} y > 0", "2 weights"),
        ("§G{0} x > 0", "positive"),
        ("x > §1e999", "finite"),
        ("§F - 1 > 0", "ambiguous"),
        ("§", "found the end"),
    ],
)
def test_a_syntax_error_points_at_the_character(marked, message):
    with pytest.raises(stl.FormulaSyntaxError, match=message) as caught:
        stl.parse(marked.replace("§", ""))
    assert caught.value.position == marked.index("§")
    assert str(caught.value).splitlines()[-1] == " " * (2 + marked.index("§")) + "^"


@pytest.mark.parametrize(
    "text",
    [
        "(" * 100_000 + "x > 0" + ")" * 100_000,
        "not " * 100_000 + "x > 0",
        "abs(" * 10_000 + "x" + ")" * 10_000 + " > 0",
        "and(" * 10_000,
        "x > 0 U (" * 10_000,
        "x" + " + x" * 100_000 + " > 0",
        "x>0 and " * 100_000 + "x>0",
        "x > 0" + " " * 3_000_000,
        "a0 = x > 0;" + "".join(f"a{k + 1} = a{k} and a{k};" for k in range(40)) + "a40",
    ],
    ids=lambda text: text[:12],
)
def test_formulas_beyond_the_limits_are_refused(text):
    with pytest.raises(stl.FormulaError, match="limit"):
        stl.parse(text)


def test_a_long_chain_of_definitions_is_refused():
    with pytest.raises(stl.FormulaError, match="limit"):
        stl.parse("a0", {f"a{k}": f"a{k + 1}" for k in range(5000)})


@pytest.mark.parametrize(
    "wrap", [stl.Not, lambda f: stl.Always(f, (0, 1)), lambda f: stl.Until(a, f), lambda f: stl.Or((f, a))]
)
def test_the_deepest_formula_works_everywhere(wrap):
    formula, signals = b, {"x": [1.0, -1.0], "y": [1.0, 2.0]}
    while formula.depth < MAX_DEPTH:
        formula = wrap(formula)
    assert stl.parse(str(formula)) == pickle.loads(pickle.dumps(formula)) == formula
    assert stl.explain(formula, signals).robustness == stl.normal_form(formula).robustness(signals)[0] > 0
    assert stl.Monitor(formula).update(0, {"x": 1, "y": 1}) == formula.verdict({"x": [1], "y": [1]})
    assert stl.english(formula) and stl.tau(formula, 1) <= stl.necessary_length(formula)


def test_a_formula_sent_to_another_process_is_equal_there():
    code = "import pickle, sys; from tandem import stl; assert pickle.load(sys.stdin.buffer) in {stl.parse('G x > 0')}"
    assert subprocess.run([sys.executable, "-c", code], input=pickle.dumps(stl.Always(a))).returncode == 0


def test_pythons_own_and_is_refused():
    with pytest.raises(stl.FormulaError, match="no truth value"):
        _ = 0 < x < 1
    with pytest.raises(stl.FormulaError, match="takes formulas"):
        stl.Always(x)
    assert np.float64(2) * x == 2 * x


def test_english():
    formula = stl.parse("G[0,2] (x > 0 -> F[1,3] (goal and not wall))", {"goal": "x > 1", "wall": "y > 1"})
    assert stl.english(formula) == (
        "at all times in the next 2 s, if x is above 0, then at some time from 1 to 3 s later, "
        "goal holds and wall does not hold."
    )
