import os

import pandas as pd
import pytest

from grnopt import GrnoptError
from grnopt._base.files import guard, table_text, unguard, write_file
from networks import AWKWARD


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    write_file(tmp_path / "a.txt", "old β")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(GrnoptError, match="No space"):
        write_file(tmp_path / "a.txt", "new")
    assert [path.read_text("utf-8") for path in tmp_path.iterdir()] == ["old β"]


def test_links_and_permissions_survive(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o640)
    link.symlink_to(real)
    write_file(link, b"new")
    assert link.is_symlink()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"new", 0o640)


def test_a_bad_path_is_named(tmp_path):
    with pytest.raises(GrnoptError, match="folder"):
        write_file(tmp_path / "absent" / "a.txt", "")
    with pytest.raises(GrnoptError, match="Cannot write"):
        write_file(tmp_path, "")


def test_guarding_is_undone_exactly():
    for name in [*AWKWARD, "''=a", "'a", " =a", "\ta", "+"]:
        assert guard(name).lstrip()[0] not in "=+-@"
        assert unguard(guard(name)) == name


def test_tables_guard_text_but_not_numbers():
    frame = pd.DataFrame({"=gene": ["=a", "'=a", "NA"], "sign": [-1, 1, -1]})
    assert table_text(frame) == "'=gene,sign\n'=a,-1\n''=a,1\nNA,-1\n"
    assert frame.iloc[0, 0] == "=a"
