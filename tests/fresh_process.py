"""Runs code in a new interpreter that has imported NumPy and gaussib."""

import os
import subprocess
import sys
import textwrap


def run_python(program, stdin=b"", **environment):
    code = "import os, pickle, sys, numpy as np, gaussib as gb\n" + textwrap.dedent(program)
    return subprocess.run(
        [sys.executable, "-c", code],
        input=stdin,
        env={**os.environ, **environment},
        stdout=subprocess.PIPE,
        timeout=120,
        check=True,
    ).stdout
