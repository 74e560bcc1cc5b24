"""A stored schema is only upgraded by a new migration, so nothing that makes one may change without it."""

import hashlib

from pincite._store.database import resources, schema

# For each revision: the digest of its own files, and of sql/ as it stood then. Add a line; never change one.
DIGESTS = {
    "0001": ("ee330dcfa17a4666", "4ee891e6ca24b929"),
    "0002": ("8ee3122c0e958480", "0bf448b66611047c"),
    "0003": ("b86e3bc8201b14fb", "0bf448b66611047c"),
    "0004": ("df394ae39279ba00", "9ae7d0b00cd33fd6"),
    "0005": ("7fae7f5e0ae409d0", "c0750d91118e14b0"),
}


def digest(paths):
    return hashlib.sha256(b"".join(path.read_bytes().replace(b"\r\n", b"\n") for path in paths)).hexdigest()[:16]


def test_no_migration_is_edited():
    found = {name: digest(sorted((resources.MIGRATIONS / "versions").glob(f"{name}_*"))) for name in schema.REVISIONS}
    assert found == {name: own for name, (own, _) in DIGESTS.items()}


def test_a_change_to_the_views_or_triggers_comes_with_a_migration():
    assert digest(resources.SQL / f"{name}.sql" for name in schema.SCRIPTS) == DIGESTS[schema.REVISIONS[-1]][1]
