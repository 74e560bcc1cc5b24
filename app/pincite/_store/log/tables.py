"""The tables of history, and the columns to which their leaves commit.

Stored leaves depend on these lists, so a released one never changes. sql/log.sql queues the rows of the same tables.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    noun: str
    key: str
    lasting: str = ""
    """The other columns that no erasure changes. With the key, they are the part `row`."""
    emptied: str = ""
    """The columns that an erasure can empty. Each is a part."""
    emptied_by: str = "source"
    """The kinds of erasure that can."""
    moved: str = ""
    """The columns that an answer's erasure can give other values. Each is a part."""
    is_deleted_by_erasure: bool = False
    condition: str = "true"
    """Which of its rows are logged, in SQL."""


TABLES = {
    # records.sql gives the parts of these two.
    "versions": Table("version", "source_id version", condition="NOT starts_with(source_id, '~excerpt/')"),
    "revisions": Table("revision", "document_id revision"),
    "changes": Table("change", "change_id", "event subject detail author created_at"),
    "renames": Table("rename", "source_id rename_id", "old_name new_name author created_at"),
    "late_scores": Table("late score", "document_id revision claim late_score_id", "judge score reason created_at"),
    "contradictions": Table(
        "contradiction",
        "contradiction_id",
        "source_id version span_start span_end whole to_version text sentence_start sentence_end judge created_at",
        is_deleted_by_erasure=True,
    ),
    "holds": Table("held draft", "hold_id", "slug base_revision modes author model created_at"),
    "decisions": Table("review", "hold_id", "outcome revision author created_at", "reason"),
    "overrides": Table("override", "document_id claim_id rule", "author created_at", "reason"),
    "claim_decisions": Table(
        "claim decision",
        "decision_id",
        "outcome superseded author created_at",
        "reason",
        emptied_by="source answer",
        moved="document_id revision claim text",
    ),
    "retractions": Table(
        "retraction", "retraction_id", "source_id version sha256s covers_source author created_at", "reason"
    ),
    "retracted_bytes": Table("retracted text", "sha256 retraction_id", "late plain_sha256 created_at"),
    "retraction_dois": Table("retracted DOI", "retraction_id doi_sha256", "follows"),
    "reinstatements": Table("reinstatement", "retraction_id", "author created_at", "reason"),
    "notices": Table("notice", "source_id record_id nature", "issued_on author created_at", "doi notice_doi reason"),
    "erasures": Table("source erasure", "retraction_id"),
    "answer_erasures": Table("answer erasure", "erasure_id", "scope refusals reason author created_at"),
    "erased_answers": Table("erased or expired answer", "document_id whole", "erasure_id"),
    "handlings": Table(
        "handling", "handling_id", "document_id handled setbacks author created_at", "reason", "source answer expiry"
    ),
}
