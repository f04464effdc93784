"""The check that XML passes before a library reads it."""

import re
from xml.parsers import expat

from grnopt._base.errors import GrnoptError

from .rules import MAX_NESTING

_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*>")
_WRAPPING = 10  # the elements around a rule


def checked(text: str) -> str:
    """The document without its declaration, whose encoding no longer holds once it is text.

    Deep nesting would overflow libsbml's stack, and a DOCTYPE can pull in other files.
    """
    depth = 0

    def enter(*_: object) -> None:
        nonlocal depth
        depth += 1
        if depth > MAX_NESTING + _WRAPPING:
            raise GrnoptError(f"The XML is nested more than {MAX_NESTING:,} deep. Simplify it.")

    def leave(*_: object) -> None:
        nonlocal depth
        depth -= 1

    def refuse(*_: object) -> None:
        raise GrnoptError("The XML has a DOCTYPE, which network files do not use. Delete it.")

    body, parser = _DECLARATION.sub("", text), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    parser.StartDoctypeDeclHandler = refuse
    try:
        parser.Parse(body, True)
    except expat.ExpatError as error:
        raise GrnoptError(f"This is not well-formed XML ({error}).") from None
    return body
