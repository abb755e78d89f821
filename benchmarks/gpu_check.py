"""Runs the GPU tests and the fixture benchmarks on this machine's card, and records the results.

    make gpu-check [PARTS="tests benchmarks predictions tunings selectors"]

It uses the checkout as it stands. Packages that this Python lacks go into build/gpu-check.
"""

import ctypes
import importlib
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from importlib.util import find_spec
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree import ElementTree

from gpu_summary import Row, summary

ROOT = Path(__file__).resolve().parent.parent
PACKAGES = ROOT / "build" / "gpu-check" / sys.implementation.cache_tag
SECONDS = 460
"""For everything, so that the results are written within 8 minutes even if something hangs."""
SECONDS_TO_TUNE = 40
SECONDS_A_STUDY = 70
"""With less time left than this, no further fixture is begun."""
MODULE_OF_PACKAGE = {"libclang": "clang"}


class CheckError(Exception):
    """There is nothing to record."""


class Study(NamedTuple):
    folder: str
    run: Callable[[Path, float], list[Row]]


def main(parts: Sequence[str] = ()) -> int:
    deadline = time.monotonic() + SECONDS
    folders = [str(ROOT), str(PACKAGES)]
    sys.path[:0] = folders
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.getenv("PYTHONPATH"), *folders]))
    try:
        for unknown in (each for each in parts if each not in PARTS):
            raise CheckError(f"there is no part `{unknown}`; they are {', '.join(PARTS)}")
        install_what_is_missing(deadline)
        results = describe_machine()
    except CheckError as error:
        print(f"gpu-check: {error}", file=sys.stderr)
        return 2
    print(f"{results['card']}, nvcc {results['nvcc']}", flush=True)
    results |= run_parts(parts or PARTS, deadline)

    path = Path(os.environ.get("OUT") or ROOT / "build", "gpu-check.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(results, indent=2) + "\n")
    verdict = f"gpu-check {'passed' if results['passed'] else 'FAILED'}; the results are in {path}"
    print(*summary(results), verdict, sep="\n")
    return 0 if results["passed"] else 1


def run_parts(parts: Sequence[str], deadline: float) -> dict[str, Any]:
    tests = run_tests(deadline) if "tests" in parts else None
    rows: dict[str, list[Row]] = {part: [] for part in PARTS if part != "tests"}
    pairs = sorted(path.parent for path in ROOT.glob("fixtures/verify/*/candidate.cu"))
    for pair in pairs if "benchmarks" in parts else ():
        rows["benchmarks"] += run_benchmark(pair, deadline)
    not_reached: dict[str, list[str]] = {}
    for part, path in in_turns(parts):
        if deadline - time.monotonic() < SECONDS_A_STUDY:
            not_reached.setdefault(part, []).append(path.stem)
        else:
            print(f"Measuring {part}: {path.name}", flush=True)
            rows[part] += STUDIES[part].run(path, deadline)
    everything = [*filter(None, [tests]), *chain(*rows.values())]
    lacks_pairs = "benchmarks" in parts and not pairs
    passed = bool(everything) and not lacks_pairs and all(each["ok"] for each in everything)
    return {"tests": tests, **rows, "not_reached": not_reached, "passed": passed}


def in_turns(parts: Sequence[str]) -> Iterator[tuple[str, Path]]:
    """So that each study has some figures if time runs out."""
    jobs = (
        [(part, path) for path in sorted(ROOT.glob(f"fixtures/{study.folder}/*.cu"))]
        for part, study in STUDIES.items()
        if part in parts
    )
    return filter(None, chain(*zip_longest(*jobs)))


def install_what_is_missing(deadline: float) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = [*project["dependencies"], *project["optional-dependencies"]["gpu"], "pytest>=8"]
    names = {requirement: re.split(r"[^\w-]", requirement)[0] for requirement in wanted}
    missing = [
        requirement
        for requirement, name in names.items()
        if find_spec(MODULE_OF_PACKAGE.get(name, name)) is None
    ]
    if not missing:
        return
    require_card()
    print(f"Installing {', '.join(missing)}; pycuda takes minutes to build.", flush=True)
    pip = ["-m", "pip", "install", "--quiet", "--upgrade", "--target", str(PACKAGES)]
    if run_python([*pip, *missing], deadline)[0] != 0:
        raise CheckError("pip failed; with no network, set PIP_NO_INDEX=1 and PIP_FIND_LINKS")
    importlib.invalidate_caches()


def require_card() -> None:
    """Without pycuda, so that nobody waits for it to build only to learn this."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        raise CheckError("no GPU here: the NVIDIA driver (libcuda.so.1) was not found") from None
    if status := driver.cuInit(0):
        raise CheckError(f"no GPU here: the NVIDIA driver gave error {status}; check `nvidia-smi`")


def describe_machine() -> dict[str, Any]:
    from cudalint import CudalintError, __version__
    from cudalint.verify.gpu import GpuDevice
    from cudalint.verify.nvcc import nvcc_version, require_nvcc

    try:
        with GpuDevice() as device:
            card = device.description
    except CudalintError as error:
        raise CheckError(error) from None
    if "stand-in" in card.lower():
        raise CheckError(f"results are recorded only from a real card, and this is: {card}")
    return {
        "card": card,
        "nvcc": nvcc_version(require_nvcc()),
        "cudalint": __version__,
        "date": datetime.now(UTC).isoformat(timespec="seconds"),
    }


def run_tests(deadline: float) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.xml")
        selection = ["tests/test_device_contract.py", "-k", "real_gpu"]
        options = ["-q", "--tb=short", f"--junitxml={report}"]
        status, output = run_python(["-m", "pytest", *selection, *options], deadline)
        cases = list(ElementTree.parse(report).iter("testcase")) if report.exists() else []
    print(output, end="", flush=True)
    # A test that was skipped proves nothing, so it counts against the run.
    not_passed = [case.get("name") for case in cases if len(case)]
    return {
        "ok": status == 0 and not not_passed,
        "passed": len(cases) - len(not_passed),
        "not_passed": not_passed,
    }


def run_benchmark(pair: Path, deadline: float) -> list[Row]:
    print(f"Timing {pair.name}", flush=True)
    command = ["-m", "cudalint", "verify", "original.cu", "--against", "candidate.cu"]
    status, output = run_python([*command, "--device", "gpu", "--format", "json"], deadline, pair)
    if not (results := results_in(output)):
        return [failure(pair.name, status)]
    return [
        {"fixture": pair.name, "ok": result["verdict"] == "equivalent" and bool(result["timing"])}
        | result
        for result in results
    ]


def run_script(name: str, path: Path, deadline: float) -> list[Row]:
    status, output = run_python([str(ROOT / "benchmarks" / name), str(path)], deadline)
    rows = [{"fixture": path.stem} | each for each in results_in(output)]
    return rows or [failure(path.stem, status)]


def run_tuning(path: Path, deadline: float) -> list[Row]:
    options = ["--fresh", "--budget", str(SECONDS_TO_TUNE), "--format", "json"]
    status, output = run_python(["-m", "cudalint", "tune", str(path), *options], deadline)
    if status != 0:
        return [failure(path.stem, status)]
    return [{"fixture": path.stem, "ok": True} | json.loads(output)]


STUDIES = {
    "predictions": Study("optimize", partial(run_script, "predictions.py")),
    "tunings": Study("optimize", run_tuning),
    "selectors": Study("dispatch", partial(run_script, "dispatch_overhead.py")),
}
PARTS = ("tests", "benchmarks", *STUDIES)


def results_in(output: str) -> list[Row]:
    try:
        return json.loads(output)["results"]
    except (ValueError, KeyError):
        return []


def failure(fixture: str, status: int | None) -> Row:
    problem = "out of time" if status is None else f"no results, and exit status {status}"
    return {"fixture": fixture, "ok": False, "verdict": problem}


def run_python(
    arguments: list[str], deadline: float, folder: Path = ROOT
) -> tuple[int | None, str]:
    """Gives the exit status, or None if the deadline came first, and the standard output."""
    if time.monotonic() >= deadline:
        return None, ""
    with subprocess.Popen(
        [sys.executable, "-P", *arguments],
        cwd=folder,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            output, _ = process.communicate(timeout=deadline - time.monotonic())
        except subprocess.TimeoutExpired as late:
            return None, (late.output or b"").decode(errors="replace")
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    return process.returncode, output


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
