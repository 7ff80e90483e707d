import pytest

import mcvlib as mcv


@pytest.fixture
def write(tmp_path):
    """Save text or bytes in a scratch folder, and give the path."""

    def save(content, name="table.txt"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def load(write):
    """Load a table from its text; `metadata` and `taxonomy` are texts too."""

    def from_text(content, **options):
        for role in {"metadata", "taxonomy"} & set(options):
            options[role] = write(options[role], f"{role}.txt")
        return mcv.load(write(content), **options)

    return from_text
