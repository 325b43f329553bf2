"""Kernels in C++, end to end. CUDA and HIP share all of this but their compilers: see test_compilers.py."""

import os
import shlex

import pytest

from problems import ADD, RIGHT_SOLVE, SOLVE, wait_for


def evaluate(wafer, source, *words, reference=ADD, cases=({},)):
    return wafer.json("evaluate", wafer.native(reference, source, cases), *words)


def test_the_template_passes_and_is_timed(wafer):
    wafer.run("evaluate", "make-template", "p", "--lang", "cpp")
    result = wafer.json("evaluate", "p", "--benchmark")
    assert (result["exit"], result["device"], result["warnings"], result["build"]["log"]) == (0, "cpu", [], "")
    assert result["benchmark"]["speedup_low"] <= result["benchmark"]["speedup"] <= result["benchmark"]["speedup_high"]


def test_numbers_go_by_name_in_any_case_order_and_type(wafer):
    reference = """
    def generate_input(rows, Cols, big, flip, shift=0.25, seed=0):
        return torch.randn(Cols, rows).double().t(), {"index": torch.randperm(rows), "scale": float(torch.rand(()))}
    def ref_kernel(data):
        x, extra = data
        index = extra["index"]
        return {"moved": x[index] * extra["scale"] + 0.25, "more": (index > 1, index.short())}
    """
    source = """
    #include <cstddef>
    #include <cstdint>
    #define Type 1
    #define call 2
    using real = double;
    // void solve(int commented) {}
    extern "C" void solve(const real*, const int64_t*, real*, bool*, short*, long, bool, size_t, double, float, int);
    extern "C" void solve(const real* __restrict__ x, const int64_t index[], real* moved, /* , */ bool* large,
                          short* narrow, long big, bool flip, std::size_t COLS, double scale, float shift, int rows) {
      if (big != 5000000000 || !flip || uintptr_t(x) % 64 || uintptr_t(narrow) % 64) return;
      for (int i = 0; i < rows; ++i) {
        for (size_t j = 0; j < COLS; ++j) moved[i * COLS + j] = x[index[i] * COLS + j] * scale + shift;
        large[i] = (narrow[i] = index[i]) > 1;
      }
    }
    """
    case = {"rows": 7, "Cols": 5, "big": 5 * 10**9, "flip": True}
    assert evaluate(wafer, source, reference=reference, cases=[case])["failure"] is None


@pytest.mark.parametrize(
    ("parameters", "complaint"),
    [
        (None, "defines no function solve"),
        ("const float* a, float* sum, int n", "takes 2 pointers, but the problem has 2 input tensors and 1 output"),
        ("const float* a, const double* b, float* sum", "'const double* b' where the problem has b, which is float32"),
        ("const float* a, const int* b, float* sum", "which is float32"),
        ("const float* a, const float* b, const float* sum", "must be written"),
        ("float* a, float* b, float* sum, int size", "no number of that name"),
        ("float* a, float* b, float* sum, char n", "cannot hold 1001"),
        ("float* a, float* b, float* sum, int& n", "neither a pointer nor a number"),
    ],
)
def test_a_misfit_is_refused_with_a_signature_that_works(wafer, parameters, complaint):
    result = evaluate(wafer, f'extern "C" void solve({parameters}) {{}}' if parameters else "")
    assert (result["exit"], complaint in result["error"]["message"]) == (2, True), result
    signature = result["error"]["hint"].splitlines()[-1]
    assert signature == 'extern "C" void solve(const float* a, const float* b, float* output, int n)'


@pytest.mark.parametrize(
    ("inputs", "body", "parameters", "statement"),
    [
        ("torch.randn(n)", "return data.mul_(2)", "float* x", "x[i] *= 2"),
        ("torch.randn(n)", "return data.mul_(2)", "const float* x, float* y", "y[i] = 2 * x[i]"),
        ("torch.randn(n), torch.zeros(n)", "return data[1].add_(data[0])", "float* x, float* y", "y[i] += x[i]"),
        ("torch.randn(n), torch.empty(n)", "return data[0] * 2", "float* x, float* y", "y[i] = 2 * x[i]"),
        ("torch.randn(n).half()", "return -data", "const unsigned short* x, _Float16* y", "y[i] = -((_Float16*)x)[i]"),
        ("torch.randn(0), torch.randn(n)", "return data[1] * 2", "void*, float* x, float* y", "y[i] = 2 * x[i]"),
    ],
)
def test_buffers_in_place_and_of_other_kinds(wafer, inputs, body, parameters, statement):
    reference = f"def generate_input(n=99): return {inputs}\ndef ref_kernel(data): {body}"
    source = f'extern "C" void solve({parameters}, int n) {{ for (int i = 0; i < n; ++i) {statement}; }}'
    assert evaluate(wafer, source, "--benchmark", reference=reference)["exit"] == 0


def test_under_its_own_check_a_problems_buffer_decides_the_type(wafer):
    reference = """
    def generate_input(n=99): return torch.randn(n), torch.empty(n)
    def ref_kernel(data): return data[0].double() * 2
    def check_implementation(data, output): return torch.equal(output.double(), ref_kernel(data))
    """
    source = 'extern "C" void solve(const float* x, float* y, int n) { while (n--) y[n] = 2 * x[n]; }'
    assert evaluate(wafer, source, reference=reference)["exit"] == 0


def test_a_workspace_has_its_size_and_remembers_nothing(wafer):
    source = """
    extern "C" int solve(float* a, float* b, float* sum, unsigned char* workspace, long workspace_bytes, int n,
                         void* stream) {
      if (workspace_bytes != 1 << 19 || workspace[workspace_bytes - 1] == 1) return 7;
      workspace[workspace_bytes - 1] = 1;
      for (int i = 0; i < n; ++i) sum[i] = a[i] + b[i];
      return 0;
    }
    """
    assert evaluate(wafer, source, "--workspace-mib", "0.5")["exit"] == 0
    assert "status 7" in evaluate(wafer, source, "--workspace-mib", "1")["failure"]["message"]


@pytest.mark.parametrize(
    ("body", "kind", "words", "line"),
    [
        (
            "for (int i = 0; i <= n; ++i) sum[i] = a[i] + b[i];",
            "crash",
            "past the end of sum, which has 1,001 elements: sum[1001]",
            None,
        ),
        ("for (int i = -2; i < n; ++i) sum[i] = a[i] + b[i];", "crash", "sum[-2] to sum[-1]", None),
        ("const_cast<float*>(b)[n + 999] = 0;", "crash", "b[2000]", None),
        ("for (int i = 0; i < n; ++i) sum[i] += a[i] + b[i];", "mismatch", "poisoned", None),
        ("for (int i = 0; i < n / 4 * 4; ++i) sum[i] = a[i] + b[i];", "mismatch", "poisoned", None),
        ("for (int i = 0; i < n; ++i) sum[i] = a[i] + b[i] + 0 * a[i + 1];", "mismatch", "out of bounds", None),
        (
            "static bool done; for (int i = 0; i < n && !done; ++i) sum[i] = a[i] + b[i]; done = 1;",
            "mismatch",
            "",
            None,
        ),
        ("*(volatile int*)8 = n;", "crash", "SIGSEGV", 2),
        ("if (n > 0) __builtin_abort();", "crash", "SIGABRT", 2),
        ("for (;;) *(volatile float*)sum = 0;", "timeout", "did not return", 2),
        ("throw 1;", "crash", "threw an exception", None),
        ("sum[0] = c;", "compile", "'c' was not declared", 2),
        ("void missing(int); missing(n);", "compile", "undefined symbol: missing", None),
    ],
)
def test_failures_have_their_kind_and_place(wafer, body, kind, words, line):
    result = evaluate(wafer, f"{SOLVE}{body}\n}}", "--timeout", "1" if kind == "timeout" else "60")
    failure = result["failure"]
    assert (result["exit"], failure["kind"], failure.get("line")) == (1, kind, line)
    assert words in f"{failure['message']} {failure.get('hint')}"


def test_the_poison_shows_through_a_count(wafer):
    reference = (
        "def generate_input(n=99): return torch.randint(5, (n,))\ndef ref_kernel(x): return x.bincount(minlength=5)"
    )
    source = 'extern "C" void solve(const long* x, long* counts, int n) { while (n--) ++counts[x[n]]; }'
    assert "shows through" in evaluate(wafer, source, reference=reference)["failure"]["hint"]


def test_an_error_in_a_template_is_shown_at_the_line_that_led_there(wafer):
    source = f"#include <algorithm>\n{SOLVE}struct X {{}} x[2];\nstd::sort(x, x + 2);\n}}"
    assert evaluate(wafer, source)["failure"]["code"] == "std::sort(x, x + 2);"


@pytest.mark.parametrize("body", ["return x[x > 0]", "return x.sum().item()"])
def test_outputs_that_cannot_be_allocated_are_refused(wafer, body):
    reference = f"def generate_input(): return torch.randn(999_999)\ndef ref_kernel(x): {body}"
    result = evaluate(wafer, 'extern "C" void solve(float* x, float* y) {}', "--seed", "1", reference=reference)
    assert (result["exit"], "native kernel" in result["error"]["message"]) == (2, True)


def test_the_cache_follows_text_flags_and_headers(wafer):
    source = '#include "near.h"\n#include <far.h>\n' + RIGHT_SOLVE.replace(
        "a[i] + b[i]", "a[i] + b[i] + NEAR + FAR + D"
    )
    kernel = wafer.native(ADD, source)
    far = wafer.folder / "far $away, it's é"
    far.mkdir()
    (kernel.parent / "near.h").write_text("#define NEAR 0")
    (far / "far.h").write_text("#define FAR 0")

    def outcome(define="-DD=0"):
        result = wafer.json("evaluate", kernel, "-I", far, define)
        return result["exit"], result["build"]["cached"]

    assert [outcome(), outcome(), outcome("--flags=-DD=1 -O1"), outcome()] == [
        (0, False),
        (0, True),
        (1, False),
        (0, True),
    ]
    for header in (kernel.parent / "near.h", far / "far.h"):
        before = header.stat()
        header.write_text(header.read_text().replace("0", "1"))
        os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert outcome() == (1, False)
    (far / "far.h").write_text("#define FAR -1")
    assert outcome() == (0, False)
    assert len(wafer.json("runs", "last")["sources"]) == 5


def test_the_replay_has_the_same_flags(wafer):
    kernel = wafer.native(ADD, RIGHT_SOLVE.replace("b[i]", "SIGN b[i]"))
    failure = wafer.json("evaluate", kernel, "-D", "SIGN=-", "--flags", "-O1 -g", "--set", "n=5")["failure"]
    assert wafer.json(*shlex.split(failure["replay"])[1:])["failure"]["mismatch"] == failure["mismatch"]
    assert failure["mismatch"]["total"] == 5


def test_the_preprocessor_chooses_among_signatures(wafer):
    source = f"#if 0\n{SOLVE.replace('int n', 'int other')}}}\n#else\n{RIGHT_SOLVE}\n#endif"
    assert evaluate(wafer, source)["exit"] == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_a_file_however_it_was_saved_and_named(wafer, encoding):
    kernel = wafer.native(ADD, "", name='my "kérnel" $1,.cc')
    for body, line in (
        ("for (int i = 0; i < n; ++i) sum[i] = a[i] + b[i];", None),
        ("oops;", 3),
        ("*(volatile int*)8 = 0;", 3),
    ):
        kernel.write_bytes(f"// é\n{SOLVE}{body}\n}} // end".replace("\n", "\r\n").encode(encoding))
        failure = wafer.json("evaluate", kernel)["failure"] or {}
        assert (failure.get("file"), failure.get("line")) == (line and str(kernel), line)


def test_against_works_across_languages(wafer):
    kernel = wafer.native(ADD, RIGHT_SOLVE)
    (kernel.parent / "old.py").write_text("def custom_kernel(data): return data[0] + data[1]")
    for new, old in ((kernel, kernel.parent / "old.py"), (kernel.parent / "old.py", kernel)):
        result = wafer.json("evaluate", new, "--against", old)
        assert (result["benchmark"]["against"], result["warnings"]) == (str(old), [])


def test_a_compiler_that_is_missing_slow_or_misused(wafer):
    assert evaluate(wafer, RIGHT_SOLVE, "--compiler", "no-such-compiler")["exit"] == 3
    assert evaluate(wafer, RIGHT_SOLVE, "--flags=--no-such-flag")["exit"] == 2
    assert evaluate(wafer, RIGHT_SOLVE, "--flags", "'open")["exit"] == 2
    slow = wafer.folder / "slow"
    slow.write_text("#!/bin/sh\nsleep 600")
    slow.chmod(0o755)
    for words in ((), ("--compile-only",)):
        failure = evaluate(wafer, RIGHT_SOLVE, "--compiler", slow, "--compile-timeout", "0.2", *words)["failure"]
        assert (failure["kind"], "--compile-timeout" in failure["message"]) == ("timeout", True)


@pytest.mark.parametrize(("name", "source"), [("k.cu", ""), ("k.hip", ""), ("k.cpp", "#include <hip/hip_runtime.h>")])
def test_a_gpus_language_gets_no_verdict_on_a_cpu(wafer, name, source):
    result = wafer.json("evaluate", wafer.native(ADD, source, name=name))
    assert (result["exit"], "--compile-only" in result["error"]["hint"]) == (3, True)


def test_compiling_needs_neither_a_reference_nor_pytorch(fresh):
    (fresh.folder / "k.cpp").write_text(RIGHT_SOLVE)
    (fresh.folder / "torch.py").write_text("raise SystemExit('imported')")
    result = fresh.json("evaluate", "k.cpp", "--compile-only", "--keep", "out", env={"PYTHONPATH": fresh.folder})
    assert (result["status"], result["kernels"]) == ("success", [])
    assert "solve:" in (fresh.folder / "out/k.native.s").read_text()


def test_watch_follows_a_header(wafer):
    kernel = wafer.native(ADD, '#include "sign.h"\n' + RIGHT_SOLVE.replace("b[i]", "SIGN b[i]"))
    (kernel.parent / "sign.h").write_text("#define SIGN -")
    log = wafer.folder / "log"
    with log.open("w") as output, wafer.start("evaluate", kernel, "--watch", stdout=output) as process:
        try:
            wait_for(lambda: "FAIL" in log.read_text())
            (kernel.parent / "sign.h").write_text("#define SIGN +")
            assert wait_for(lambda: "PASS" in log.read_text())
        finally:
            process.terminate()


@pytest.mark.big
@pytest.mark.parametrize(
    ("statement", "finding"),
    [
        ("", None),
        ("volatile float beyond = a[n];", "heap-buffer-overflow, READ"),
        ("volatile int big = n * n * n * n;", "overflow"),
    ],
)
def test_the_sanitizer_finds_what_the_output_does_not_show(wafer, statement, finding):
    result = evaluate(wafer, RIGHT_SOLVE.replace("{\n", "{\n" + statement + "\n"), "--sanitize")
    failure = result["failure"] or {"message": ""}
    assert (failure.get("line"), (finding or "") in failure["message"]) == (finding and 2, True), result
