"""The report, in a real browser."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import grnopt
from grnopt.datasets import kinetics

AWKWARD = (
    "</script><b>x", "a&amp;b", "$x$", "\u03b1-1", "{{7*7}}", "O'Brien \"q\"",
    "<img src=x onerror=alert(1)>", "NA", "<!--", "__proto__",
)  # fmt: skip


@pytest.fixture(scope="module")
def browse():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)

        def open_page(path):
            """The page, and a list of whatever it should not do."""
            page, faults = browser.new_context(offline=True).new_page(), []
            page.on("pageerror", faults.append)
            page.on("dialog", faults.append)
            page.on("console", lambda said: said.type == "error" and faults.append(said.text))
            page.on("request", lambda asked: asked.url != path.as_uri() and faults.append(asked))
            page.goto(path.as_uri())
            return page, faults

        yield open_page


def test_ten_genes_with_awkward_names(browse, tmp_path):
    data = replace(kinetics.discrete(10, 0)[0], genes=AWKWARD)
    result, check = grnopt.infer(data), grnopt.check(data)
    result.report(tmp_path / "report.html", data, check)
    page, faults = browse(tmp_path / "report.html")
    assert check.verdict in page.inner_text("#verdict")
    assert page.inner_text("#read") == repr(data)

    for cutoff in (0.05, 0.9):
        page.fill("#cutoff", str(cutoff))
        edges = result.ranking().query("probability >= @cutoff")
        assert page.inner_text("#drawn").startswith(f"{len(edges)} edges")
        labels = page.locator("#network .textpoint").all_text_contents()
        assert set(labels) == {*edges.regulator, *edges.target}

    span = "() => $('network').layout.xaxis.range.reduce((a, b) => b - a)"
    whole = page.evaluate(span)
    page.locator("#network [data-title='Zoom in']").click()
    assert page.evaluate(span) < 0.6 * whole

    page.fill("#search", "<IMG")
    listed = result.ranking().query("probability >= 0.05")[["regulator", "target"]]
    found = page.locator("#edges tbody tr")
    assert found.count() == listed.isin([AWKWARD[6]]).any(axis=1).sum() > 0
    found.first.get_by_text(AWKWARD[6]).first.click()
    assert page.input_value("#gene") == AWKWARD[6]
    measured, fitted = page.evaluate("() => $('course').data.slice(0, 2).map((t) => t.y)")
    assert measured == pytest.approx(data.values[:16, 6], rel=1e-6)
    assert np.isnan(fitted[0])
    assert np.isfinite(fitted[1:]).all()
    assert not faults


def test_two_thousand_genes(browse, boolean, tmp_path):
    network = grnopt.random_network(2000, 1.5, seed=0)
    edges = network.edges.assign(gain=1.0, present=True)
    edges["probability"] = np.linspace(1, 0.1, len(edges))
    result = replace(boolean, network=network, candidates=edges, source=None, draws=())
    result.report(tmp_path / "report.html", network.simulate(10, 3))
    page, faults = browse(tmp_path / "report.html")
    page.fill("#cutoff", "0.05")
    assert page.inner_text("#drawn").startswith(f"{len(edges):,} edges")
    page.fill("#gene", gene := edges.regulator.mode()[0])
    page.check("#near")
    near = ((edges.regulator == gene) | (edges.target == gene)).sum()
    assert page.inner_text("#drawn").startswith(f"{near} edges")
    assert "not been checked" in page.inner_text("#verdict")
    assert not faults


def test_a_network_without_edges_probabilities_or_data(browse, tmp_path):
    flat = grnopt.TimeSeries.from_frame(pd.DataFrame({"time": range(9), "A": 0, "B": 1}))
    grnopt.infer(flat, scorer="tsallis").report(tmp_path / "report.html")
    page, faults = browse(tmp_path / "report.html")
    assert page.inner_text("#found") == "0 edges"
    assert "gives no probabilities" in page.inner_text("#verdict")
    assert not faults


def test_a_report_replaces_no_other_kind_of_file(boolean, tmp_path):
    with pytest.raises(grnopt.GrnoptError, match=r"must end in \.html"):
        boolean.report(tmp_path / "series.csv")
