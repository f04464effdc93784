"""Progress where there is no terminal."""

from types import SimpleNamespace

from grnopt._base import progress


def lines(shown, monkeypatch, capsys, seconds_each):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    with progress.bar(shown, 101, "genes", "Use more cores.") as report:
        for count in range(1, 102):
            clock.now += seconds_each
            report(count)
    return capsys.readouterr().err.splitlines()


def test_a_long_stage_says_early_how_long_it_will_take(monkeypatch, capsys):
    first, *later = lines(progress.wanted(None), monkeypatch, capsys, 2)
    assert first == "grnopt: 6 of 101 genes; about 0:03:10 left in this stage. Use more cores."
    assert later[0] == "grnopt: 36 of 101 genes; about 0:02:10 left in this stage."
    assert len(later) == 3


def test_short_or_quiet_runs_write_nothing(monkeypatch, capsys):
    assert not lines(None, monkeypatch, capsys, 0.05) + lines(False, monkeypatch, capsys, 2)
