"""Progress where there is no terminal."""

from types import SimpleNamespace

from grnopt._base import progress


def lines(shown, monkeypatch, capsys, seconds_each, aheads=(0,)):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: clock.now))
    run = progress.Progress(shown, "Use more cores.")
    for ahead in aheads:
        with run.stage(101, "genes", ahead) as report:
            for count in range(1, 102):
                clock.now += seconds_each
                report(count)
    return [line for line in capsys.readouterr().err.splitlines() if "grnopt:" in line]


def test_a_long_run_says_early_how_long_it_will_take(monkeypatch, capsys):
    first, *later = lines(progress.wanted(None), monkeypatch, capsys, 2)
    assert first == "grnopt: 5 of 101 genes; about 0:03:12 to go. Use more cores."
    assert later[0] == "grnopt: 35 of 101 genes; about 0:02:12 to go."
    assert len(later) == 3
    assert lines(True, monkeypatch, capsys, 2) == [first]


def test_short_stages_count_as_one_run_and_allow_for_the_later_ones(monkeypatch, capsys):
    first, second = lines(None, monkeypatch, capsys, 1 / 16, range(101 * 13, -1, -101))
    assert first == "grnopt: 59 of 101 genes; very roughly 0:01:18 to go. Use more cores."
    assert second.endswith("very roughly 0:00:17 to go.")


def test_short_or_quiet_runs_write_nothing(monkeypatch, capsys):
    assert not lines(None, monkeypatch, capsys, 0.15) + lines(False, monkeypatch, capsys, 2)


def test_a_stage_that_is_nearly_over_does_not_put_off_the_next_line(monkeypatch, capsys):
    (line,) = lines(None, monkeypatch, capsys, 1 / 8, (0, 101))
    assert line == "grnopt: 17 of 101 genes; very roughly 0:00:23 to go."
