"""A result as one HTML file that needs neither Python nor a network connection."""

from importlib.resources import files
from pathlib import Path

import jinja2
from plotly.offline import get_plotlyjs

from grnopt._base.errors import GrnoptError
from grnopt._base.files import FilePath, write_file
from grnopt.analysis.check import Check
from grnopt.data.series import TimeSeries
from grnopt.inference.display import doubts, summary, terms
from grnopt.inference.result import Result

from .contents import courses, edges, genes


def write_report(
    result: Result, path: FilePath, data: TimeSeries | None, check: Check | None
) -> None:
    # A browser would not open another suffix, and the file of that name may be the user's data.
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise GrnoptError(f"{path}: a report's name must end in .html.")
    if not isinstance(data, TimeSeries | None):
        raise GrnoptError("data must be the TimeSeries that the result was inferred from.")
    if not isinstance(check, Check | None):
        raise GrnoptError("check must be what grnopt.check returned.")
    if check is not None and not set(check.genes["gene"]) <= set(result.network.genes):
        raise GrnoptError("The check has genes that the result lacks. Check the same data.")
    page, script, style = (
        files(__name__).joinpath(f"page.{kind}").read_text("utf-8")
        for kind in ("html", "js", "css")
    )
    table, read = edges(result, check), result.source and result.source.summary
    text = jinja2.Template(page, autoescape=True, undefined=jinja2.StrictUndefined).render(
        summary=summary(result),
        doubts=doubts(result),
        terms=terms(result),
        read=read or (data and repr(data)),
        other_data=data is not None and data.digest != result.settings["data"],
        check=check,
        n_sure=int((result.edges["probability"] >= 0.9).sum()),
        rated=bool(result.candidates["probability"].notna().any()),
        contents={
            "edges": table,
            "genes": genes(result, table, check),
            "courses": data and courses(result, data),
        },
        plotly=get_plotlyjs(),
        script=script,
        style=style,
        version=result.settings["versions"].get("grnopt", ""),
    )
    write_file(path, text)
