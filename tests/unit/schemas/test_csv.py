"""`--format csv`."""

import csv
import io


def test_text_stays_text_and_numbers_stay_numbers(cli):
    query = """
        SELECT '=1+1' AS "@head", ' -2', E'\\t+x', '-3'::text, -3, -1.50, '-Infinity'::float, null, true, E'笔,"a"\\nb'
    """
    out = cli("sql", query, "--format", "csv").out
    header, cells = csv.reader(io.StringIO(out, newline=""), quoting=csv.QUOTE_NONNUMERIC)
    assert header[0] == "'@head"
    assert cells == ["'=1+1", "' -2", "'\t+x", "'-3", -3, -1.5, "'-inf", "", "true", '笔,"a"\nb']


def test_every_stock_audit_has_a_header_even_with_no_rows(cli, wiki):
    _, *audits = csv.reader(io.StringIO(cli("audit", "--format", "csv").out))
    assert len(audits) > 5
    for name, _ in audits:
        assert cli("audit", name, "--wiki", wiki.name, "--format", "csv").out.startswith('"wiki",'), name
