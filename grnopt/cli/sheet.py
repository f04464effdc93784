"""`grnopt sheet`."""

import sys
from argparse import Namespace

from grnopt._base.errors import SheetNeeded
from grnopt._base.files import table_text

from .inputs import read_files


def run(args: Namespace) -> int:
    try:
        sheet = read_files(args).to_sheet()
        unit = sheet.attrs["unit"]
        text = table_text(sheet.rename(columns={"time": f"time ({unit})"} if unit else {}))
    except SheetNeeded as error:
        text = error.template
    sys.stdout.buffer.write(text.encode())
    return 0
