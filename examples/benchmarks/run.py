"""Run every benchmark in turn. It takes about an hour, and wants an otherwise idle machine."""

import argparse
import os
import platform
import subprocess
import sys
import time
from pathlib import Path

# Each script, and the arguments with which it runs for a few seconds.
QUICK = {
    "speed": "framework",
    "genome": "usual",
    "commands": "small",
    "likelihood": "length scale",
    "searchers": "every_second_step --data-sets 1",
    "reading": "--genes 500 --samples 40 --edges 5000 --repeats 1",
    "comparing": "--seconds 1",
    "networks": "--no-peer",
    "boolean": "calibration null --networks 1",
    "continuous": "real simulated",
    "real": "named",
    "answers": "clamps --networks 1",
}
READ_PUBLIC_DATA = {"networks", "boolean", "continuous", "real", "answers"}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scripts", nargs="*", help=f"any of {', '.join(QUICK)}; by default all")
    parser.add_argument("--data", help="a folder with dream4, real, irma, sos, beeline and models")
    parser.add_argument(
        "--quick", action="store_true", help="a little of each, to see that it runs"
    )
    args = parser.parse_args()
    if unknown := set(args.scripts) - QUICK.keys():
        parser.error(f"no such script: {', '.join(sorted(unknown))}")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    failed = []
    for name in args.scripts or QUICK:
        print(f"\n# {name}", flush=True)
        options, began = QUICK[name].split() if args.quick else [], time.perf_counter()
        options += ["--data", args.data] if args.data and name in READ_PUBLIC_DATA else []
        if subprocess.call([sys.executable, Path(__file__).with_name(f"{name}.py"), *options]):
            failed.append(name)
        print(f"({name} took {time.perf_counter() - began:.0f} s)")
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
