import pytest


@pytest.fixture
def file(tmp_path):
    """Writes a file whose rows are given with | between them."""

    def write(text, name="data.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(text.replace("|", "\n").encode(encoding))
        return path

    return write
