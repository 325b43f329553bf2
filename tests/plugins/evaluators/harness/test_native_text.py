"""The parsers and the arithmetic behind native kernels and --set."""

import ast
import ctypes
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wafer_harness import shelf
from wafer_harness.native import resources, signature, source
from wafer_harness.workers import overrides

NAMES = st.from_regex(r"[a-zA-Z_]\w{0,5}", fullmatch=True).map(lambda name: name + "_")
FORMS = [
    *("int {}", "unsigned long long {}", "const float*{}", "float const * __restrict__ {}", "std::size_t {} = f(1, 2)"),
    *(
        "const int {}[]",
        "Pair<int, List<a, b>>* {}",
        "[[maybe_unused]] ::ns::real {}",
        "int {} __attribute__((unused))",
    ),
]
GAPS = st.sampled_from(["", " ", "\n", "/* , ) solve(int x) { */", '// ", solve(int y) {\n'])
DECOYS = st.sampled_from(
    [
        "",
        "void solve(int);",
        "void f() { solve(1); }",
        'auto s = "solve(int z) {";',
        "void resolve(int q) {}",
        "void A::solve(int q) {}",
        "char c = '\"';",
        'auto r = R"x(" solve(int q) { )x";',
        "void g() { if (solve(1)) {} }",
    ]
)


@given(st.lists(st.tuples(NAMES, st.sampled_from(FORMS), GAPS), max_size=6), DECOYS, DECOYS)
def test_the_names_of_solve_are_found_among_decoys(parameters, before, after):
    listed = ",".join(gap + form.format(name) + gap for name, form, gap in parameters)
    text = f'{before}\nextern "C" void solve ({listed}) noexcept {{}}\n{after}'
    assert source.solve_parameters(text) == [[name for name, _, _ in parameters]]


@given(st.text("solve(){}[]<>,;/*\"'\\\n R", max_size=60))
def test_any_text_can_be_searched(text):
    assert all(isinstance(name, str) for names in source.solve_parameters("solve(" + text) for name in names)


def test_a_parameter_need_not_have_a_name():
    assert source.solve_parameters("void solve(const float*, unsigned int, size_t) {} int solve(void) {}") == [
        [""] * 3,
        [],
    ]


@given(
    st.sampled_from(["int8", "uint8", "int16", "int32", "uint32", "int64"]),
    st.integers(0, 64),
    st.integers(-1, 1),
    st.booleans(),
)
def test_an_integer_is_taken_exactly_if_its_type_holds_it(name, bits, offset, negative):
    value, kind = (-1 if negative else 1) * (1 << bits) + offset, getattr(ctypes, f"c_{name}")
    parameter = signature.Parameter("n", name, name[0], ctypes.sizeof(kind), False, False)
    if kind(value).value == value:
        assert signature.value_for(parameter, value) == value
    else:
        with pytest.raises(Exception, match="cannot hold"):
            signature.value_for(parameter, value)


@given(st.dictionaries(st.sampled_from("abcd"), st.integers(-9, 9)))
def test_an_override_is_as_if_the_file_had_said_so(values):
    text = "a = b = 1\nif a:\n    pass\nc, d = a + 1, b * 2\ndef f():\n    a = 5\n    return a\ne = (a, b, c, d, f())"
    names = {}
    exec(compile(overrides.apply(ast.parse(text), values), "", "exec"), names)
    a, b = values.get("a", 1), values.get("b", 1)
    assert names["e"] == (a, b, values.get("c", a + 1), values.get("d", b * 2), 5)


@pytest.mark.parametrize(
    ("mangled", "name"),
    [("plain", "plain"), ("_Z3addPfi", "add"), ("_ZN12_GLOBAL__N_11kILi4EEEvPFviE", "k<4>"), ("_Zbroken", "_Zbroken")],
)
def test_short_names(mangled, name):
    assert resources.short_name(mangled) == name


def test_the_shelf_drops_what_was_used_longest_ago(tmp_path):
    for age, key in enumerate("abc"):
        os.utime(shelf.open_entry(str(tmp_path), key, 3), (age, age))
    kept = [shelf.open_entry(str(tmp_path), key, 3) for key in "adc"]
    assert sorted(map(str, tmp_path.iterdir())) == sorted(kept)
