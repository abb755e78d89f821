"""A stand-in for nvcc. Its PTX and its cubin have nvcc's outline, and carry the source as cargo."""

import argparse
import json
import re
import struct
import sys
from pathlib import Path

from cudalint.frontend import libclang as clang
from cudalint.frontend.parse import Parse, ParseOptions

MOST_PARAMETERS = 64


def main():
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--version", action="version", version="stand-in, release 0.0, V0.0.0")
    parser.add_argument("-ptx", action="store_true")
    parser.add_argument("-cubin", action="store_true")
    parser.add_argument("-arch", required=True)
    parser.add_argument("-I", action="append", default=[])
    parser.add_argument("-o", type=Path, required=True)
    options, flags = parser.parse_known_args(sys.argv[1:-1] or sys.argv[1:])
    source = Path(sys.argv[-1])
    if options.ptx:
        options.o.write_text(assemble(describe(source, options.I)))
    else:
        module = json.loads(source.read_text().rpartition("// cargo: ")[2])
        options.o.write_bytes(cubin(module | {"arch": options.arch, "flags": flags}))
        print(f"ptxas info    : Compiling entry function '{module['entry']}' for '{options.arch}'")
        print("    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads")
        print("ptxas info    : Used 32 registers, used 0 barriers")


def describe(source, include_folders):
    text, _, probes = source.read_text("latin-1").rpartition('#line 1 "<cudalint>"')
    kernel = re.search(r"cudalint_entry = &(.*);", probes)[1]
    variables = re.findall(r"cudalint_address = &(.*);", probes)
    questions = [
        text,
        f'#include "{Path(__file__).with_name("layout.h")}"',
        *(f"STAND_IN_PARAMETER({n}, {kernel})" for n in range(MOST_PARAMETERS)),
        *(f"STAND_IN_VARIABLE({n}, {name})" for n, name in enumerate(variables)),
    ]
    overlay = {str(source): "\n".join(questions).encode("latin-1")}
    with Parse(str(source), ParseOptions(tuple(include_folders)), overlay) as parse:
        if parse.errors:
            fail_if_the_cpu_device_does(text, kernel, variables, include_folders)
        answers = {
            name.removeprefix("stand_in_"): clang.evaluate(cursor)
            for cursor in clang.children(parse.root)
            if re.fullmatch(r"stand_in_\w+_\d+", name := clang.spelling(cursor))
        }
    slots, end = [], 0
    while size := answers[f"size_{len(slots)}"]:
        offset = end + -end % answers[f"alignment_{len(slots)}"]
        slots.append((offset, size))
        end = offset + size
    return {
        "text": text,
        "kernel": kernel,
        "entry": mangle(kernel),
        "slots": slots,
        "variables": {
            mangle(name): (name, answers[f"variable_{n}"]) for n, name in enumerate(variables)
        },
        "include_folders": include_folders,
    }


def fail_if_the_cpu_device_does(text, kernel, variables, include_folders):
    """libclang has only stubs for the library headers, so its complaints do not settle it."""
    from cudalint.verify.cpu import CpuDevice
    from cudalint.verify.device import BuildError, Program

    program = Program(text.encode("latin-1"), kernel, tuple(variables), tuple(include_folders))
    try:
        with CpuDevice() as device:
            device.build(program)
    except BuildError as error:
        sys.exit(re.sub(r"^(.*?):(\d+)(:\d+)?: (error: )?", r"\1(\2): error: ", str(error)))


def mangle(name):
    return "_Z" + "".join(f"{len(word)}{word}" for word in re.findall(r"\w+", name))


def assemble(module):
    lines = [f".global .align 8 .u64 cudalint_entry = {module['entry']};"]
    lines += [f".visible .entry {module['entry']}()", "{", "}"]
    for n, (symbol, (_, size)) in enumerate(module["variables"].items()):
        lines += [f".global .align 4 .b8 {symbol}[{size}];"]
        lines += [
            f".visible .entry cudalint_variable_{n}()",
            "{",
            f"\tmov.u64 %rd1, {symbol};",
            "}",
        ]
    return "\n".join([*lines, f"// cargo: {json.dumps(module)}"])


def cubin(module):
    names = f"\0.nv.info.{module['entry']}\0".encode()
    records = b"".join(
        struct.pack("<BBH4xHHI", 4, 0x17, 12, ordinal, offset, size << 18 | 0x1F000)
        for ordinal, (offset, size) in reversed(list(enumerate(module["slots"])))
    )
    header = struct.pack("<4s36xQ10xHHH", b"\x7fELF", 64, 64, 2, 0)
    table = struct.pack("<I20xQQ24x", 0, 192, len(names))
    table += struct.pack("<I20xQQ24x", 1, 192 + len(names), len(records))
    return header + table + names + records + b"\0" + json.dumps(module).encode()


if __name__ == "__main__":
    main()
