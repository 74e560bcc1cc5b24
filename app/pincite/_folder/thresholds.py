"""Finds and reads the thresholds of `pincite eval`."""

from pathlib import Path

import yaml

from pincite._core.evaluation.thresholds import read_thresholds
from pincite._core.model import limits
from pincite._core.model.errors import InvalidInput, WrongUsage
from pincite._folder import files, layout
from pincite._folder.config import EVAL, read_toml, thresholds_in_config

LLMWIKI = Path(".llmwiki", "eval", "thresholds.yaml")


def _read(path: Path) -> bytes:
    try:
        return files.read(path, limits.MIB)
    except InvalidInput as error:
        raise WrongUsage(str(error)) from None


def _yaml(data: bytes, name: str) -> object:
    try:
        # Every value stays text, so nothing is built from a tag, and `010` is ten.
        loader = yaml.BaseLoader(data)
        root = loader.get_single_node()
        given = loader.construct_document(root) if root else None
    except (yaml.YAMLError, RecursionError) as error:
        raise WrongUsage(f"{name} is not valid UTF-8 YAML: {' '.join(str(error).split())[:300]}") from None
    if isinstance(root, yaml.MappingNode) and given is not None and len(given) < len(root.value):
        raise WrongUsage(f"{name} gives a threshold twice. Keep one.")
    return given or {}


def thresholds_in_file(path: Path) -> dict[str, float]:
    """Read YAML, or TOML with or without an `[eval]` table."""
    data, name = _read(path), str(path)
    if path.suffix.lower() != ".toml":
        return read_thresholds(_yaml(data, name), name)
    table = read_toml(data, name)
    return read_thresholds(table.get(EVAL, table), name)


def thresholds_of_folder(root: Path) -> dict[str, float]:
    """Return llmwiki's thresholds and pincite.toml's. Where both give one, pincite.toml's is used."""
    inherited = thresholds_in_file(root / LLMWIKI) if (root / LLMWIKI).exists() else {}
    config = root / layout.CONFIG
    return inherited | (thresholds_in_config(_read(config)) if config.exists() else {})
