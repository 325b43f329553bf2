"""The inputs that each target starts from, in a function of its name.

Where a target chooses by the first byte, that is a digit. A form feed parts the pieces of an input.
"""

import gzip
import io
import json
import subprocess
import tarfile
import tempfile
import zlib
from pathlib import Path

import test_perfetto as packets
import test_vendors as vendors

import amd_code as amd
import ncu_reports
import samples
from models import FORMATS, Turn
from problems import ROOT
from runs import POINTWISE, Run, shapes
from traces import API_CSV, KERNEL_CSV, nsys_export, packet, proto, timings, training_step
from workloads import LAYOUTS, dispatch, write_workload

Seeds = list[bytes | str]

YAML = "base: &base {n: 1_000, x: 0x1f}\ntests:\n  - <<: *base\n    name: 'a'  # why\n  - {n: [1.5, ~, true]}\n"
LOOP = """s_load_dwordx2 s[0:1], s[4:5], 0x0; .LBB0_1:; buffer_load_dword v1, off, s[0:3], 0; ds_read2_b64 v[0:3], v4
    s_waitcnt vmcnt(0); v_mfma_f32_32x32x8_f16 a[0:15], v[0:1], v[2:3], a[0:15]; s_cbranch_scc1 .LBB0_1; s_endpgm"""
PHASES = [{"ph": ph, "name": "a", "ts": ts, "id": "0x1", "s": "p"} for ts, ph in enumerate("BEbeniSTFt")]


def own(*patterns: str) -> Seeds:
    return [path.read_bytes()[:4096] for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def zstd(content: bytes) -> bytes:
    return subprocess.run(["zstd", "-c"], input=content, capture_output=True, check=True).stdout


def documents() -> Seeds:
    cases = '// sizes\n{"tests": [{"name": "\\u00e9", "n": 1e3},], /* slow */ "benchmarks": [{}], "test_timeout": 5}'
    return [YAML, cases, cases.encode("utf-16"), cases.encode("utf-32-be"), *own("plugins/challenges/problems/s*.yaml")]


def settings() -> Seeds:
    file = 'version: 1\nevaluate:\n  timeout: 5  # why\ntargets.a.host: "me #1"\r\n'
    return [f"{key}\f{value}\f{file}" for key in ("evaluate.timeout", "targets.a.host", "new") for value in "7~é"]


def manifest() -> Seeds:
    return own("sdk/kinds/*/plugin.yaml", "plugins/profilers/sass/plugin.yaml", "plugins/remote/jobs/plugin.yaml")


def layers() -> Seeds:
    text, wide = KERNEL_CSV.encode(), "é\U0001f600".encode("utf-16")
    return [text, wide, gzip.compress(text) * 2, gzip.compress(wide), zlib.compress(text), zstd(text) * 2]


def csv() -> Seeds:
    return ["7" + KERNEL_CSV, "0\ufeffsep=;\r\na;b\r\n-1.5e3;Agent 2\r\n0.0005;+7\r\n"]


def loose_json() -> Seeds:
    return ['7{"a": [1, -2.5e3, null, "\\ud83d\\ude00\\n"], "b": {}}', '0[nan, "C:\\dir\\", {"a": "say "hi"",},]']


def chrome_json() -> Seeds:
    return [json.dumps(training_step()), json.dumps(PHASES)[:-1], *samples.traces()]


def perfetto() -> Seeds:
    event, rocm = packets.event, packets.rocm_trace()
    note = (4, proto((1, 1), (12, proto((5, 0.25))), (8, proto((2, "k"), (3, proto((5, 1)))))))
    state = [packets.CLEARED, packets.snapshot((6, 1000), (64, 50, 1, 1000)), packets.interned(2, 1, "first")]
    trace = packets.PROCESS + packet(*state, (59, proto((58, 64), (11, proto((11, 10), (31, 20))))))
    trace += packet((60, proto((1, 20), (5, 11), (2, "memory"), (8, proto((3, 3), (4, 1024), (5, 1))))))
    trace += event(1, packets.BEGIN, (10, 1), (47, (7,)), note) + event(2, packets.END, (12, 3), (48, (7,)))
    trace += event(3, packets.COUNTER, (11, 20), (44, 1.5)) + event(4, (16, 9), (6, proto((2, ord("X")), (3, 5))))
    real = [path.read_bytes()[:4096] for path in samples.paths("traces/*.perfetto-trace")]
    return [trace, rocm, proto((1, proto((50, zlib.compress(rocm))))), proto((1, proto((133, zstd(rocm))))), *real]


def rocprof() -> Seeds:
    trees = [samples.first_items(json.loads(path.read_text())) for path in samples.paths("amd/rocprof_sys/*.json")]
    whole = [vendors.results_json(), timings(), *trees]
    tables = map(samples.first_lines, samples.paths("amd/rocprofv3/csv/*.csv"))
    return [KERNEL_CSV, API_CSV, *tables, *map(json.dumps, whole)]


def databases() -> Seeds:
    with tempfile.TemporaryDirectory() as folder:
        ours = [nsys_export(Path(folder, "nsys")), vendors.rocpd(Path(folder, "rocpd"))]
        real = samples.paths("nvidia/nsys/*.sqlite")
        return [ours[0].read_bytes(), *map(samples.tables, ours + real)]


def annotated_traces() -> list[str]:
    run = Run(distributedInfo={"rank": 0, "world_size": 2})
    facts = {"Collective name": "allreduce", "In msg nelems": 9, "Out msg nelems": 9, "dtype": "Float", "Group size": 2}
    values = {"Input Strides": [[32, 1], [1, 32]], "Concrete Inputs": ["", "[1, 1]"]}
    with run.range("ProfilerStep#1"):
        run.launch("gemm", 50, "aten::mm", shapes([64, 32], [32, 16]) | values, grid=[8, 1, 1], block=[128, 1, 1])
        run.synchronize()
        run.launch(POINTWISE, 2, "aten::mul", shapes([64], [])).launch("ncclDevKernel_Generic", 30, **facts)
    return [json.dumps({**run.top, "traceEvents": run.events}), json.dumps(training_step())]


def trace_reports() -> Seeds:
    return [f"{choice}{trace}" for choice in range(5) for trace in annotated_traces()]


def comparison() -> Seeds:
    return [f"{choice}{a}\f{b}" for choice in range(3) for a in annotated_traces() for b in annotated_traces()]


def timeline() -> Seeds:
    window = {"start": 10, "end": 9e4, "pixels": 800, "lanes": [0, 1], "counters": [0], "most": 9}
    request = json.dumps(window | {"id": 2, "step": 1, "text": "mm", "from": 5, "index": -1})
    counter = [{"ph": "C", "name": "memory", "pid": 1, "ts": ts, "args": {"bytes": 9 - ts}} for ts in range(3)]
    return [f"{request}\f{trace}" for trace in (*annotated_traces(), json.dumps(counter), json.dumps(PHASES))]


def sql() -> Seeds:
    return ["CREATE PERFETTO TABLE [a;b] AS SELECT 'it''s', \"c\", `d` /* ; */ FROM slice; -- end\nSELECT 1"]


def ncu() -> Seeds:
    rules = [ncu_reports.rule("Rule", "See @section:Id:Label@ and @url:this:address@.", 12)]
    slow = ncu_reports.launch(stalls={"long_scoreboard": 9}, rules=rules, compute_pct=9, global_sectors=400, waves=1.2)
    return [ncu_reports.report(slow), ncu_reports.report(ncu_reports.launch(), slow), *samples.reports()]


def cubin() -> Seeds:
    return [amd.elf(190, 90, b".nv.info", b"\4\x2f\x08\0" + bytes(8)), *samples.cubins()]


def kernel_names() -> Seeds:
    return [f"7*mul?\f{POINTWISE}", "0[a-z]\fvoid (anonymous namespace)::k<1, {lambda(int)#1}>(float*) [clone .kd]"]


def workload() -> Seeds:
    names = ["sysinfo", "pmc_perf", "SQ_LEVEL_WAVES", "roofline", "timestamps", "pmc_perf_0", "results_pmc_perf_0"]
    ceilings = {"HBMBw": 1800, "FP32Flops": 40_000}
    with tempfile.TemporaryDirectory() as top:
        folders = [write_workload(Path(top, one), dispatch(), layout=one, ceilings=ceilings) for one in LAYOUTS[:5]]
        return [
            b"\f".join(
                b"%d%b" % (number, samples.first_lines(folder / f"{name}.csv", 12 if folder in folders else 2))
                for number, name in enumerate(names)
                if (folder / f"{name}.csv").exists()
            )
            for folder in folders + samples.paths("amd/compute/mi200_v2_vcopy")
        ]


def amd_binary() -> Seeds:
    code = amd.code_object(amd.kernel(), amd.kernel("_Z1fv", reqd_workgroup_size=[64, 1, 1], vgpr_spill_count=2))
    bundle = amd.bundle(code)
    packed = [amd.compressed(bundle, version, zstd=version > 1) for version in (1, 2, 3)]
    return [code, bundle, *packed, amd.program(packed[2]), *samples.files("amd/isa/mfma_tile.gfx942.hsaco")]


def amd_assembly() -> Seeds:
    looping = amd.kernel("_Z1fv", LOOP, private_segment_fixed_size=8, vgpr_count=200)
    real = samples.files("amd/isa/mfma_tile.gfx950.s")
    return [amd.assembly(amd.kernel(), looping), amd.assembly(looping, arch="gfx90a"), *real]


def listings() -> Seeds:
    return [
        '0 .section .text.k,"ax"\n.text.k:\n.L_x_0:\n /*0010*/ @P0 BRA `(.L_x_0) ;\n',
        "1<k>:\n; /a.hip:12\n\tv_mov_b32_e32 v0, 0 // 00: 7E000280\n\ts_branch 65534 // 04: BF82FFFE <k>\n"
        "\ts_endpgm // 10: BF810000\n\ts_nop 0 // 14: BF800000\n",
        '2.file 0 "/w" "k.hip"\n.file 1 "/include/hip/caf\\303\\251.h"\n.loc 1 263 58 ; h:263:58 @[ k.hip:5:3 ]\n',
    ]


def formula() -> Seeds:
    return [
        "2 * numel(0) * dim(1, -1) + bytes(0) / widest() - windows() * broadcast() * pairs(4, 8, value(6))",
        "if(has(2), inputs(3), rank(0) * width(1) * value(4, 1))",
        "not vgprs > 1.5e2 and (waves <= 4 || either(a, -1) != mod(max(1, 2), floor(round(min(3, 4)))))",
    ]


def pipeline_language() -> Seeds:
    return [
        "0-inputs.big % 7 * abs(inputs.least + 1) / inputs['real'] >= sum(range(1, 9, 2)) && !success() || null",
        "0format('{0}{{{1}', join(steps.rows.*.a, ', '), toJSON(result.list[-2])) != trim(fromJSON('\"it''s\"'))",
        "1${{ contains(matrix.list, 1) }} ${{ startsWith(inputs.text, 'i') }} ${{ max(length(inputs), min(2, 3.5)) }}",
        "2echo \"${{ inputs.text }}\" '${{ inputs.n }}' $(( ${{ inputs.n }} )) `a ${{ inputs.list }}` >${{ 1 }} # x",
        "2cat <<-E\n${{ inputs.text }} $(b ${x:-${{ 2 }}})\n\tE\n[[ ${{ 1 }} -gt 2 ]] && case a in a) $'\\'';; esac",
    ]


def pipeline_file() -> Seeds:
    sweep = """version: 1
inputs: {n: {type: integer, default: 2}}
env: [TOKEN]
steps:
  - id: a
    matrix: {x: '${{ range(inputs.n) }}', y: [1, b], exclude: [{x: 0}], include: [{y: 1, z: 2}]}
    run: echo ${{ matrix.x }}
    timeout: 5
    retries: 1
    best: {max: result.exit_code}
  - {id: b, needs: [a], if: always(), uses: roofline, with: {gpu: H100, flops: 1e9, bytes: 8, time-ms: 1}, assert: true}
"""
    return [sweep, *own("configs/pipelines/*.yaml", "tests/fixtures/pipeline_v1/p.yaml")]


def command_line() -> Seeds:
    lines = [
        "roofline -g H100 --flops=170M -b1e8 --time 60us --json",
        "--format csv run -e A=1 --timeout 2m -- ls -l",
        "trace report a.json b.json --top 3 --short-us 5 --help",
        "tool perfetto query a.json -f b.sql",
        "nvidia ncu analyze a.ncu-rep --launch 0,2",
    ]
    return [line.replace(" ", "\f") for line in lines]


def option_values() -> Seeds:
    tensors = ["0A=torch.Size([2, 1_024])", "0idx=4×8:int64:32000", "1bf16,float8_e4m3fn"]
    return [*tensors, "21.5h 30m", "32026-12-26T10:00:00Z", "42026-12", "50,2-5", "61m 30s", "61.5GiB"]


def corpus_pages() -> Seeds:
    pages = [own(f"tests/fixtures/corpus_v1/pages/**/*.{kind}") for kind in ("md", "rst", "html", "hpp", "py")]
    pages[0] += own("docs/cli.md")
    pages[3] += own("plugins/common/elf/elf_file.hpp")
    return [b"%d%b" % (choice, page) for choice, some in enumerate(pages) for page in some]


def corpus_words() -> Seeds:
    return ['How does cute::TiledMMA use "shared memory" in __syncthreads(), mma.sync or café?']


def model_stream() -> Seeds:
    calls = [("call_1", "read", '{"path": "a"}')]
    writers = [FORMATS[f"/v1/{path}"][1] for path in ("chat/completions", "responses", "messages")]
    return [b"%d%b" % (api, write(Turn("Hi"), calls, 50)) for api, write in enumerate(writers)]


def model_answer() -> Seeds:
    return [
        'A *block* of warps\fSo [1: "a block ... warps"], [1, 2] and `x[3]`.\n\n```python\nN = 1_024  # rows\n```\n'
    ]


def addresses() -> Seeds:
    listing = "hostname h\nport 22\nproxycommand nc %h %p%%\nidentityfile ~/.ssh/%r\nuserknownhostsfile ~/a b /c\n"
    return ["0../a.html?q#f\fhttps://me:pw@Host.test:8/b/", "0http://[::1]/", f"1ssh://me@[::1]:2222\f{listing}"]


def ignore_file() -> Seeds:
    return ["src/a/b.o\f\ufeff# why\r\n*.o\n!/src/**/b.[a-z]\nbuild/\n\\#x\\ \n\f**/a/\n[!/]?"]


def job_output() -> Seeds:
    return ["7\x1emark start 1\n81a4 12 1700000000.123456789 ./a/b c//\n41ed 0 5 ./a//\nend ok//\n\x1emark exit 0\n"]


def tar() -> Seeds:
    found: Seeds = []
    for form in (tarfile.GNU_FORMAT, tarfile.PAX_FORMAT):
        content = io.BytesIO()
        with tarfile.open(fileobj=content, mode="w", format=form) as archive:
            for name, kind in {"a.md": b"0", "link": b"2", "twin": b"1", "deep/" * 25 + "b.md": b"0"}.items():
                entry = tarfile.TarInfo(name)
                entry.type, entry.size, entry.linkname = (kind, 4, "") if kind == b"0" else (kind, 0, "a.md")
                archive.addfile(entry, io.BytesIO(b"text"))
        found += [content.getvalue()[:5120], gzip.compress(content.getvalue())]
    return found
