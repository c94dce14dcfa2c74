"""The commands and their options."""

import argparse
from pathlib import Path
from typing import NoReturn

import gaussib


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"gaussib: error: {message}\nSee '{self.prog} --help'.\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="gaussib", description=gaussib.__doc__)
    parser.add_argument("--version", action="version", version=f"gaussib {gaussib.__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    demo = commands.add_parser("demo", help="fit the sunspot record and a damped oscillator")
    demo.add_argument("--out", type=Path, default=Path("gaussib-demo"), metavar="DIR")
    return parser
