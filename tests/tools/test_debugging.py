"""On the reference device, gdb stops at a line for one thread and prints its variables."""

import os
import subprocess

from command_test import CommandTest

SOURCE = """#include <metal_stdlib>
using namespace metal;
float scaled(float value, int by) {
    float result = value * by;
    return result;
}
kernel void k(device float* values, constant int& gain, uint i [[thread_position_in_grid]]) {
    threadgroup float tile[64];
    tile[i] = values[i];
    threadgroup_barrier(mem_flags::mem_threadgroup);
    float sum = 0;
    for (int step = 0; step < 3; ++step) sum += tile[(i + step) % 64];
    float2 pair = float2(sum, 1);
    pair[1] += simd_sum(1.0f);
    int never_read = i * 2;
    values[i] = scaled(pair.x, gain) + pair.y;
}
"""


class Gdb(CommandTest):
    def test_a_chosen_thread_shows_its_variables(self):
        self.write("k.metal", SOURCE)
        commands = ["set breakpoint pending on", "break k.metal:16 if i == 37", "run", "info locals", "print i"]
        commands += ["print pair.y", "print tile[5]", "print values[37]", "print gain"]
        commands += ["tbreak k.metal:5", "continue", "print result", "backtrace 2"]
        ingot = [os.environ["INGOT"], "run", "k.metal", "--device", "reference", "--grid", "64", "--threadgroup", "64"]
        gdb = subprocess.run(
            [
                "gdb",
                "-batch",
                "-nx",
                *(f"-ex={each}" for each in commands),
                "--args",
                *ingot,
                "values=iota:64",
                "gain=3",
            ],
            cwd=self.folder,
            env={**os.environ, "INGOT_DEBUG": "1"},
            capture_output=True,
            text=True,
            check=False,
        )
        for expected in [
            r"^16\s+values\[i\] = scaled",
            r"^sum = 114$",
            r"^never_read = 74$",
            r"^\$1 = 37\n\$2 = 33\n\$3 = 5\n\$4 = 37\n\$5 = .*\b3$",
            r"^\$6 = 342$",
            r"^#0 +scaled \(value=114, by=3\) at .*k.metal:5\n#1 +k.*i=37\) at .*k.metal:16",
        ]:
            self.assertRegex(gdb.stdout, "(?m)" + expected, gdb.stdout + gdb.stderr)
