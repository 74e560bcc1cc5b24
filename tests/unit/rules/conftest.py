import pytest

from tests.support.wikis import write_folder


@pytest.fixture
def findings(offline_cli, tmp_path):
    """Return a function that lints one paragraph against lines of one source, by default all of them."""

    def run(said, source, name="s.md", lines=None):
        lines = lines or f"1-{len(source.splitlines())}"
        page = f"{said} ^[{name}:{lines}]\n"
        write_folder(tmp_path, {f"sources/{name}": source, "pages/p.md": page, "pincite.toml": ""})
        return offline_cli("lint", tmp_path, as_json=True).json["findings"]

    return run
