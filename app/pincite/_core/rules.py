"""The rule catalogue. `pincite rules` and docs/rules.md print it, and the tests send each example through each door.

The examples are written against the wiki that tests/test_rules.py builds and docs/rules.md describes.
"""

from dataclasses import dataclass
from typing import Literal

from pincite._core.findings import Severity


@dataclass(frozen=True)
class Rule:
    name: str
    severity: Severity
    explanation: str
    failing: str
    passing: str
    example: Literal["page", "answer", "answer claim", "situation"] = "page"
    contract: str = "source-files"
    reads_meaning: bool = False
    """Such a rule can be wrong, so a policy may lower it."""

    def as_markdown(self) -> str:
        under = "" if self.contract == "source-files" else f", under `{self.contract}`"
        examples = [
            f"{label}: {text}"
            if self.example == "situation"
            else f"{label} ({self.example}{under}):\n\n```\n{text}\n```"
            for label, text in (("Fails", self.failing), ("Passes", self.passing))
        ]
        return "\n\n".join([f"## {self.name}", f"Default: {self.severity}. {self.explanation}", *examples]) + "\n"


RULES: dict[str, Rule] = {}


def _add(rule: Rule) -> Rule:
    RULES[rule.name] = rule
    return rule


_GOOD = "Refunds take 30 days. ^[policy.md:3]"

SOURCE_MISSING = _add(
    Rule(
        "source-missing",
        "error",
        "The source or its version is not in this wiki, is archived, or the path leaves the wiki. "
        "Ids are case-sensitive. A near name is suggested.",
        "Refunds take 30 days. ^[Policy.md:3]",
        _GOOD,
    )
)
CITATION_MALFORMED = _add(
    Rule(
        "citation-malformed",
        "error",
        "The marker or ref cannot be read, a footnote is not defined or is defined twice, or the heading or symbol "
        "named is not in the source.",
        "Refunds take 30 days. ^[policy.md:START-END]",
        _GOOD,
    )
)
RANGE_IMPOSSIBLE = _add(
    Rule(
        "range-impossible",
        "error",
        "The range starts at line 0, or ends before it starts.",
        "Refunds take 30 days. ^[policy.md:4-3]",
        "Refunds take 30 days. ^[policy.md:3-4]",
    )
)
RANGE_OUT_OF_BOUNDS = _add(
    Rule(
        "range-out-of-bounds",
        "error",
        "The range runs past the end of the source. On a `source-files` page it is a warning, since the source may "
        "have been cut short before import: the citation lands with no span, and its claim is `unverified`.",
        "Refunds take 30 days. ^[policy.md:3-90]",
        _GOOD,
    )
)
SOURCE_RETRACTED = _add(
    Rule(
        "source-retracted",
        "error",
        "The source is retracted, or has the same bytes as one that is.",
        '{"text": "Refunds take 90 days.", "support": {"chunks": ["doc://memo.md#L1"]}}',
        '{"text": "Refunds take 30 days.", "support": {"chunks": ["doc://policy.md#L3"]}}',
        example="answer claim",
    )
)
CITATION_STALE = _add(
    Rule(
        "citation-stale",
        "error",
        "The cited text is no longer in the source's current version. It is a warning where the citation is carried "
        "over from the page's last revision, so that it does not block other edits.",
        '{"text": "Delivery costs $5.", "support": {"chunks": ["doc://prices.md?v=1#L1"]}}',
        '{"text": "Delivery costs $6.", "support": {"chunks": ["doc://prices.md?v=2#L1"]}}',
        example="answer claim",
    )
)
SPAN_BLANK = _add(
    Rule(
        "span-blank",
        "warning",
        "The span holds no text. Its claim is `unverified`.",
        "Refunds take 30 days. ^[policy.md:2]",
        _GOOD,
    )
)
PAGE_UNCITED = _add(
    Rule(
        "page-uncited",
        "error",
        "The page has claims and no citation or pin at all. Hubs and indexes are exempt.",
        "Refunds take 30 days.",
        _GOOD,
    )
)
CLAIM_UNCITED = _add(
    Rule(
        "claim-uncited",
        "warning",
        "A claim has no citation, so it is `unverified`. In an answer or an edge it is an error, unless an answer's "
        'claim declares `"unverified": true`.',
        f"{_GOOD} Most arrive sooner.",
        _GOOD,
    )
)
_CLAIMED = '"claims": [{"text": "Refunds take 30 days.", "support": {"chunks": ["doc://policy.md#L3"]}}]'
ANSWER_UNCOVERED = _add(
    Rule(
        "answer-uncovered",
        "error",
        "A sentence of an answer asserts what none of its claims do, or has a figure that none has. Claims may "
        'paraphrase the answer. Greetings, questions and "I don\'t know" assert nothing.',
        f'{{"answer": "Refunds take 30 days. Postage is free.",\n {_CLAIMED}}}',
        f'{{"answer": "Hello! You get a refund within 30 days.",\n {_CLAIMED}}}',
        example="answer",
        reads_meaning=True,
    )
)
CLAIM_UNSUPPORTED = _add(
    Rule(
        "claim-unsupported",
        "warning",
        "The judge, where one is configured, scores the claim below 2 against the text that it cites. The claim is "
        "`unverified`, as it is when the judge fails. Lint runs no judge.",
        '"Gift cards can be returned." cites "Gift cards are final."',
        '"Gift cards cannot be returned." cites the same line.',
        example="situation",
        reads_meaning=True,
    )
)
CLAIM_MISSING = _add(
    Rule(
        "claim-missing",
        "error",
        "The claim cited does not exist, or is not in the current revision of a live page or answer.",
        '{"text": "Refunds take 30 days.", "support": {"claims": ["c_0000"]}}',
        '{"text": "Refunds take 30 days.", "support": {"chunks": ["doc://policy.md#L3"]}}',
        example="answer claim",
    )
)
EDGE_MISSING = _add(
    Rule(
        "edge-missing",
        "error",
        "The edge cited does not exist, or is archived.",
        '{"text": "Refunds take 30 days.", "support": {"graph_edges": ["Refund-takes-30days"]}}',
        '{"text": "Refunds take 30 days.", "support": {"chunks": ["doc://policy.md#L3"]}}',
        example="answer claim",
    )
)
QUOTE_MISMATCH = _add(
    Rule(
        "quote-mismatch",
        "error",
        "A quote declared in a ref, a footnote or a block quote is not in the source. It is a warning if it is "
        "elsewhere in the source, or only stands between quotation marks in prose. Whitespace, curly quotes, dashes, "
        "ligatures and Markdown emphasis do not count.",
        '{"text": "Refunds are quick.", "support": {"chunks": [{"ref": "doc://policy.md", "quote": "take 3 days"}]}}',
        '{"text": "Refunds are quick.", "support": {"chunks": [{"ref": "doc://policy.md", "quote": "take 30 days"}]}}',
        example="answer claim",
        reads_meaning=True,
    )
)
FIGURE_UNSUPPORTED = _add(
    Rule(
        "figure-unsupported",
        "error",
        "An exact figure in the claim is nowhere in the sources that it cites. It is a warning if the figure is "
        'elsewhere in them, is not exact ("about 40"), is a small count in words or follows from the claim\'s other '
        "figures, or if the claim is marked `[synthesis]`.",
        "Refunds take 45 days. ^[policy.md:3]",
        "Refunds take thirty days. ^[policy.md:3]",
        reads_meaning=True,
    )
)
SPAN_UNRELATED = _add(
    Rule(
        "span-unrelated",
        "warning",
        "The span shares next to nothing with the claim, or is only a heading or frontmatter. The lines that do fit "
        "are suggested. Where claim and source are in different languages, a notice says that it could not judge.",
        "Gift cards cannot be returned. ^[policy.md:3]",
        "Gift cards cannot be returned. ^[policy.md:4]",
        reads_meaning=True,
    )
)
ENUMERATION_COUNT = _add(
    Rule(
        "enumeration-count",
        "warning",
        "A lead-in or heading gives a count, and the list or table that it introduces has another.",
        "There are three rules:\n\n- Refunds take 30 days.\n- Gift cards are final. ^[policy.md:3-4]",
        "There are two rules:\n\n- Refunds take 30 days.\n- Gift cards are final. ^[policy.md:3-4]",
    )
)
_PINNED = "---\nsource_paths: [policy.md]\nsource_git_blobs: {{policy.md: {}}}\n---\n" + _GOOD
_BLOB = "326e1e9325379117038a46a19326aab09c3f4cbb"
PIN_MISSING = _add(
    Rule(
        "pin-missing",
        "error",
        "What the wiki's contract demands is absent from the frontmatter, or the page cites what it has not pinned.",
        f"---\nsource_paths: [policy.md]\n---\n{_GOOD}",
        _PINNED.format(_BLOB),
        contract="code-paths",
    )
)
PIN_MISMATCH = _add(
    Rule(
        "pin-mismatch",
        "error",
        "A pin's digest, URL or date is not the source's, or it pins what cannot be pinned. In the store, a pin that "
        "is carried over from the page's last revision is `citation-stale` instead.",
        _PINNED.format("0" * 40),
        _PINNED.format(_BLOB),
        contract="code-paths",
    )
)
QUERY_UNRESOLVED = _add(
    Rule(
        "query-unresolved",
        "error",
        "No single live document has all the terms and phrases of a vault query.",
        "---\nsources: [{id: terms, vault_query: refunds for sofas}]\n---\nRefunds take 30 days. ^[terms:3]",
        "---\nsources: [{id: terms, vault_query: refunds gift cards}]\n---\nRefunds take 30 days. ^[terms:3]",
        contract="document-vault",
    )
)
LOCATOR_MISSING = _add(
    Rule(
        "locator-missing",
        "error",
        "A footnote names no page, section, URL, line, symbol or commit.",
        "Refunds take 30 days.[^1]\n\n[^1]: policy.md — what it says of refunds",
        'Refunds take 30 days.[^1]\n\n[^1]: policy.md:3 — "take 30 days"',
    )
)
LOCATOR_UNCHECKED = _add(
    Rule(
        "locator-unchecked",
        "warning",
        "A citation names a place that pincite cannot look up: a URL, an outside document, a page of a scan, a "
        "directory. Its claim is `unverified`.",
        "Refunds take 30 days.[^1]\n\n[^1]: Supplier handbook p. 88",
        'Refunds take 30 days.[^1]\n\n[^1]: policy.md § "Policy"',
    )
)
INDEX_COUNT = _add(
    Rule(
        "index-count",
        "error",
        "An index or hub declares a count that the pages do not bear out, or a page's `hubs` are not the hubs that "
        "list it. It fails a lint or import run, and never a page.",
        "`[Libs](hubs/libs.md) -- shared code (53 pages)`, where the hub lists 52.",
        "the same with `(52 pages)`.",
        example="situation",
    )
)
FIGURE_UNLISTED = _add(
    Rule(
        "figure-unlisted",
        "error",
        "With `lint --manifest`: a figure in the deliverable has no entry, and is not among `allowed_non_figures`.",
        "the report says 12%, and the manifest lists only 1,200.",
        "the manifest lists both.",
        example="situation",
    )
)
FIGURE_MOVED = _add(
    Rule(
        "figure-moved",
        "error",
        "With `lint --manifest`: an entry's figure is no longer in the section that it names, or that section, page or "
        "wiki is gone.",
        "the entry says 12%, and the section now says 14%.",
        "the section says 12 percent.",
        example="situation",
    )
)
WIKILINK_BROKEN = _add(
    Rule(
        "wikilink-broken",
        "warning",
        "`[[Target]]` or `[[Target|label]]` names no page, by slug, slugified title or alias.",
        "[[Rebates]] take 30 days. ^[policy.md:3]",
        "[[Refunds]] take 30 days. ^[policy.md:3]",
    )
)
REASONING_LEAKED = _add(
    Rule(
        "reasoning-leaked",
        "warning",
        "A model's `<think>` block was left in the page. It is kept, but makes no claims and its markers are text.",
        f"<think>\nThe user wants a page on refunds.\n</think>\n\n{_GOOD}",
        _GOOD,
    )
)
TEXT_IGNORED = _add(
    Rule(
        "text-ignored",
        "warning",
        "Something that looks meant as prose or as a citation is not read as one: the text after a code fence that "
        "never closes, a page wrapped whole in a fence, a marker in the frontmatter, or a second frontmatter.",
        f"~~~\nrefund()\n~~~ ^[policy.md:3]\n\n{_GOOD}",
        f"~~~\nrefund()\n~~~\n\n^[policy.md:3]\n\n{_GOOD}",
    )
)
PAGE_UNREADABLE = _add(
    Rule(
        "page-unreadable",
        "error",
        "The file or its frontmatter cannot be read, or is past a limit. The message says where and why.",
        f"---\ntitle: Refunds: the rules\n---\n{_GOOD}",
        f'---\ntitle: "Refunds: the rules"\n---\n{_GOOD}',
    )
)
SOURCE_UNREADABLE = _add(
    Rule(
        "source-unreadable",
        "warning",
        "A file in a folder's `sources/` cannot be a source. Import leaves it out and exits with status 1, "
        "and a page that cites it fails `source-missing`.",
        "`sources/logo.png`, or a text file saved as UTF-16.",
        "any UTF-8 text file.",
        example="situation",
    )
)
PAGE_CONFLICT = _add(
    Rule(
        "page-conflict",
        "error",
        "Import would overwrite a page that was edited or archived in the store since the last import.",
        "import a folder, edit one page over REST, and import the folder again.",
        "the same with `--overwrite`.",
        example="situation",
    )
)

ON_EVERY_PAGE = (
    *(SOURCE_MISSING, CITATION_MALFORMED, RANGE_IMPOSSIBLE, RANGE_OUT_OF_BOUNDS, SOURCE_RETRACTED, CITATION_STALE),
    *(SPAN_BLANK, QUOTE_MISMATCH, LOCATOR_MISSING, LOCATOR_UNCHECKED, WIKILINK_BROKEN, REASONING_LEAKED),
    *(TEXT_IGNORED, PAGE_UNREADABLE, FIGURE_UNSUPPORTED, SPAN_UNRELATED, ENUMERATION_COUNT),
)
"""Whatever the contract."""
