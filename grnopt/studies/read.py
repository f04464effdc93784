"""`read_study`."""

import tomllib
from pathlib import Path
from typing import Any

from grnopt._base.arguments import check_arguments
from grnopt._base.errors import GrnoptError
from grnopt._base.files import FilePath
from grnopt.evaluation.comparison.compare import compare
from grnopt.evaluation.comparison.measures import own_metrics
from grnopt.evaluation.comparison.methods import labelled_methods
from grnopt.io.tables.text import read_text

from .cases import CaseTable, path_in


def read_study(path: FilePath) -> dict[str, Any]:
    """The keywords for `compare` that a study file holds: ``compare(**read_study(path))``.

    The file's keys are those of `compare`, and each ``[cases.NAME]`` has those of `Case`. Paths,
    and the modules of "module:function", are relative to the file. See examples/study.toml.
    """
    text, folder = read_text(path), Path(path).expanduser().parent
    try:
        study = tomllib.loads(text)
        check_arguments(study, compare, "the study", apart=["cases", "store", "methods"])
        if not isinstance(study.get("cases"), dict):
            raise GrnoptError('There is no case. Add [cases.NAME] with data = "FILE".')
        study["cases"] = {
            label: CaseTable(f"cases.{label}", table, folder).case()
            for label, table in study["cases"].items()
        }
        if "methods" in study:
            study["methods"] = labelled_methods(study["methods"], folder)
        if "metrics" in study:
            study["metrics"] = own_metrics(study["metrics"], folder)
        if "store" in study:
            study["store"] = path_in(study["store"], folder, "store")
    except (tomllib.TOMLDecodeError, GrnoptError) as error:
        raise GrnoptError(f"{path}: {error}") from None
    return study
