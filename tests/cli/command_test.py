"""Runs the `ingot` command in an empty folder."""

import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

KERNELS = Path(__file__).resolve().parent / "kernels.metal"


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="ingot é ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, line, **environment):
        """`line` is split as a shell would, and KERNELS in it stands for kernels.metal."""
        words = [str(KERNELS) if word == "KERNELS" else word for word in shlex.split(line)]
        return subprocess.run(
            [os.environ["INGOT"], *words],
            cwd=self.folder,
            env={**os.environ, "INGOT_DEVICE": "cpu", **environment},
            check=False,
            capture_output=True,
            text=True,
            errors="replace",
        )

    def succeed(self, line, **environment):
        process = self.call(line + " --json", **environment)
        self.assertEqual(process.returncode, 0, process.stderr)
        return json.loads(process.stdout)

    def refuse(self, line, *parts, status=2, **environment):
        """Both forms fail with one message that holds all of `parts`, and no file changes."""
        before = self.files()
        plain, as_json = self.call(line, **environment), self.call(line + " --json", **environment)
        self.assertEqual((plain.returncode, as_json.returncode), (status, status), plain.stderr)
        self.assertEqual(plain.stdout, "")
        self.assertEqual(plain.stderr.count("error:"), 1, plain.stderr)
        message = json.loads(as_json.stdout)["error"]["message"]
        for part in parts:
            self.assertIn(part, plain.stderr)
            self.assertIn(part, message)
        self.assertEqual(self.files(), before)

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def each_device(self):
        for device in self.succeed("devices")["devices"]:
            if device["available"]:
                yield device["id"]
