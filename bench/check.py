#!/usr/bin/env python3
"""Measures `ingot check` beside Oclgrind, and its memory. Prints Markdown.

Usage: check.py PATH_TO_INGOT
"""

import math
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

SHADERS = Path(__file__).resolve().parent / "shaders"


@dataclass(frozen=True)
class Case:
    kernel: str
    grid: tuple[int, int]
    group: tuple[int, int]
    words: str
    """Ingot's arguments. Oclgrind's are always three arrays, `n` and `k`."""
    n: int = 0
    k: int = 0
    elements: int = 1 << 17


@dataclass(frozen=True)
class Usage:
    seconds: float
    peak_bytes: int


CASES = [
    Case("product", (1 << 18, 1), (256, 1), "out={z} a={z} b={z}", elements=1 << 18),
    Case("times_table", (1 << 18, 1), (256, 1), "out={z} columns={k}", k=1000, elements=1 << 18),
    Case("variance", (1 << 15, 1), (256, 1), "out={z} x={z}", elements=1 << 15),
    Case("matmul", (64, 64), (16, 16), "out={z} a={z} b={z} n={n}", n=64, elements=64 * 64),
    Case("mandelbrot", (128, 128), (16, 16), "out={z} n={n} limit={k}", n=128, k=256, elements=128 * 128),
    Case("stencil", (192, 192), (16, 16), "out={z} in={z} n={n}", n=192, elements=192 * 192),
    Case("scatter", (1 << 18, 1), (256, 1), "bins={z} indices={z} values={z}", elements=1 << 18),
]


def measure(command: list[str]) -> Usage:
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert process.stderr is not None
    complaints = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0 or complaints:
        raise SystemExit(f"{' '.join(command)} failed or found a fault\n{complaints}")
    return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def ingot(case: Case) -> Usage:
    words = case.words.format(z=f"zeros:{case.elements}", n=case.n, k=case.k).split()
    shape = [f"--grid={case.grid[0]},{case.grid[1]}", f"--threadgroup={case.group[0]},{case.group[1]}"]
    return measure([sys.argv[1], "check", str(SHADERS / "kernels.metal"), case.kernel, *shape, *words])


def oclgrind(case: Case) -> Usage:
    array = f"<size={4 * case.elements} fill=0>"
    lines = [str(SHADERS / "kernels.cl"), case.kernel, *(f"{x} {y} 1" for x, y in (case.grid, case.group))]
    lines += [array, array, array, f"<size=4> {case.n}", f"<size=4> {case.k}", ""]
    with tempfile.NamedTemporaryFile("w", suffix=".sim") as file:
        file.write("\n".join(lines))
        file.flush()
        return measure(["oclgrind-kernel", "--data-races", "--num-threads", "1", file.name])


def compare_speed() -> None:
    print("| kernel | threads | Ingot | Oclgrind | ratio |\n|---|---|---|---|---|")
    ratios = []
    for case in CASES:
        # Ingot's kernel comes from its cache, so Oclgrind is let off its start-up and compilation.
        ours = min(ingot(case).seconds for _ in range(3))
        theirs = oclgrind(case).seconds - oclgrind(replace(case, grid=case.group)).seconds
        ratios.append(theirs / ours)
        print(
            f"| {case.kernel} | {math.prod(case.grid):,} | {ours * 1e3:.0f} ms | {theirs:.2f} s | {ratios[-1]:.0f}x |"
        )
    print(f"| geometric mean | | | | {statistics.geometric_mean(ratios):.0f}x |\n")


def show_scaling() -> None:
    print("| kernel | floats | CPU time | bytes touched | peak memory | ratio |")
    print("|---|---|---|---|---|---|")
    shapes = [("variance", "out=zeros:65536 x=iota:{n}", 1), ("times_table", "out={z} columns=1000", 1)]
    for kernel, words, arrays in [*shapes, ("product", "out={z} a=iota:{n} b=iota:{n}", 3)]:
        for count in 1 << 22, 1 << 24:
            usage = ingot(Case(kernel, (count, 1), (256, 1), words, n=count, elements=count))
            touched = 4 * count * arrays
            sizes = " | ".join(f"{each / 1e6:.0f} MB" for each in (touched, usage.peak_bytes))
            print(f"| {kernel} | {count:,} | {usage.seconds:.2f} s | {sizes} | {usage.peak_bytes / touched:.1f}x |")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    compare_speed()
    show_scaling()
