"""Run every benchmark in turn. It takes about an hour, and wants an otherwise idle machine."""

import argparse
import os
import platform
import subprocess
import sys
from pathlib import Path

OWN_DATA = ["speed", "genome", "likelihood", "searchers", "reading", "comparing"]
PUBLIC_DATA = ["networks", "boolean", "continuous", "real", "answers"]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="a folder with dream4, real, irma, sos, beeline and models")
    data = parser.parse_args().data
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    failed = []
    for name in OWN_DATA + PUBLIC_DATA:
        print(f"\n# {name}", flush=True)
        options = ["--data", data] if data and name in PUBLIC_DATA else []
        if subprocess.call([sys.executable, Path(__file__).with_name(f"{name}.py"), *options]):
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
