"""The command line. Each command's module is imported only when it runs, to keep --help quick."""

import atexit
import gc
import importlib
import io
import os
import re
import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence

from grnopt._base.clock import is_interrupt
from grnopt._base.errors import GrnoptError, SheetNeeded

from .arguments import make_parser

INTERRUPTED = 130

#: The module and function of each command that has no module of its own.
_SHARED = {name: ("answers", name) for name in ("predict", "effects", "suggest", "sample")}
_SHARED |= {name: ("checking", name) for name in ("check", "report")}
_PHRASES = {"self_loops=False": "--no-self-loops", "prior.restrict(data.genes)": "--restrict-prior"}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. Returns 0, 1 for bad input, or 130 after Ctrl-C; bad arguments exit with 2."""
    parser = make_parser()
    args = parser.parse_args(argv)
    if args.command is None:
        parser.print_help()
        return 0
    if argv is None:
        # The process is ours. Sweeping the imported libraries' objects took a sixth of a small run.
        gc.set_threshold(1_000_000)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # gene names need not be ASCII

    def say(level: str, message: object) -> None:
        print(f"grnopt: {level}: {_in_flags(str(message), args)}", file=sys.stderr)

    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say("warning", message)
            module, name = _SHARED.get(args.command, (args.command, "run"))
            status: int = getattr(importlib.import_module(f".{module}", __name__), name)(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as head, has had enough. Python would flush again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except SheetNeeded as error:  # without the template, for which the message names a command
        say("error", str(error).partition("\n\n")[0])
        return 1
    except (GrnoptError, OSError) as error:
        say("error", error)
        return 1
    except BaseException as error:
        if not is_interrupt(error):
            raise
        say("error", "Interrupted before there was a result.")
        return INTERRUPTED
    return status


def _in_flags(message: str, args: Namespace) -> str:
    """The library's message on one line, with its keywords as this command's flags."""

    def flag(match: re.Match[str]) -> str:
        keyword, spacer = match[1], " " if match[2] else ""
        return f"--{keyword.replace('_', '-')}{spacer}" if keyword in args else match[0]

    line = " ".join(message.split())
    for phrase, meaning in _PHRASES.items():
        line = line.replace(phrase, meaning)
    return re.sub(r"(?<![^ (])(\w+)=(?=([\w\"'])?)", flag, line)
