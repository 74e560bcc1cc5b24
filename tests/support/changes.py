"""Changes to a source. Each has the old text, the lines that are cited, and the new text."""

PADDING = "".join(f"- Filler number {number} is here to push the context out of sight.\n" for number in range(9))
TABLE = "| Plan | Per month |\n|---|---|\n| Basic | $10 |\n| Pro | $30 |\n"
WRAPPED = "Refunds are paid within 30 days of delivery, less any\npostage. Gift cards are final and\ncannot be sold.\n"


def edit(old, lines, before, after):
    assert before in old
    return old, lines, old.replace(before, after)


STALE = {
    "heading": edit("# Bags\n\n## Allowed\n\n- Knives\n", (5, 5), "Allowed", "Forbidden"),
    "outer heading": edit("# Adults\n\n## Dose\n\nTake two.\n", (5, 5), "Adults", "Children"),
    "distant heading": edit(f"## Allowed\n\n{PADDING}- Knives\n", (12, 12), "Allowed", "Forbidden"),
    "underlined heading": edit("Allowed\n=======\n\nKnives may come.\n", (4, 4), "Allowed", "Banned"),
    "heading in bold": edit("**Allowed**\n\nOne note.\n\nFolding knives.\n", (5, 5), "Allowed", "Banned"),
    "heading in capitals": edit("COVERED\n\nOne note.\n\nFlood damage.\n", (5, 5), "COVERED", "EXCLUDED"),
    "heading put above": edit("## Plans\n\nPro is sold here.\n", (3, 3), "Pro is", "### Withdrawn\n\nPro is"),
    "heading above code": edit("## Do\n\n```\n# run it\nls\n```\n\nUse root.\n", (8, 8), "## Do", "## Never"),
    "sharp in a heading": edit("## C#\n\nMemory is freed for you.\n", (3, 3), "C#", "C"),
    "year in a heading": edit("## 2025 Rates\n\nThe fee is $5.\n", (3, 3), "2025", "2026"),
    "figure in a heading": edit("## 30 Day Plan\n\nThe fee is $5.\n", (3, 3), "30", "60"),
    "measure in a heading": edit("## 2.4 GHz\n\nThe range is long.\n", (3, 3), "2.4", "5.0"),
    "unit in a heading": edit("## 1.5 Litre engine\n\nIt is quiet.\n\n## 1.6 Other\n", (3, 3), "1.5", "1.7"),
    "rate in a heading": edit("## 3.5 Percent loans\n\nFiling is free.\n", (3, 3), "3.5", "6.5"),
    "release in a heading": edit("## 1.0 Release\n\nIt is stable.\n", (3, 3), "1.0", "2.0"),
    "chapter as a name": edit("## Chapter 7 bankruptcy\n\nFiling is free.\n", (3, 3), "7", "13"),
    "heading in HTML": edit("<h2>Allowed</h2>\n\n- Folding knives\n", (3, 3), "Allowed", "Forbidden"),
    "commented out": edit("One.\n\nIt is free.\n\nTwo.\n", (3, 3), "It is free.\n", "<!--\n\nIt is free.\n\n-->\n"),
    "number that names a section": (
        "## 1. Tier\n\nIt is free.\n\n## 2. Tier\n\nIt is dear.\n",
        (3, 3),
        "## 1. Tier\n\nIt is dear.\n\n## 2. Tier\n\nIt is free.\n",
    ),
    "moved to another section": (
        "## Yes\n\n- Tea\n- Gin\n\n## No\n\n- Rum\n",
        (4, 4),
        "## Yes\n\n- Tea\n\n## No\n\n- Rum\n- Gin\n",
    ),
    "lookalike in another section": ("## A\n20 seats\n## B\n20 seats\n", (4, 4), "## A\n20 seats\n## B\n30 seats\n"),
    "table header": edit(TABLE, (4, 4), "month", "week"),
    "table with no outer pipes": edit("Plan | Per month\n---|---\nPro | $30\n", (3, 3), "month", "week"),
    "table caption": edit(f"Prices with tax:\n\n{TABLE}", (6, 6), "with", "without"),
    "lead-in": edit("We cover:\n\n- floods\n- theft\n", (4, 4), "We", "We do not"),
    "distant lead-in": edit(f"We cover:\n\n{PADDING * 30}- theft\n", (273, 273), "We", "We do not"),
    "wrapped lead-in": edit("The policy does cover the\nfollowing losses:\n\n1. theft\n", (4, 4), "does", "does not"),
    "lead-in with a full stop": edit("We cover the following.\n\n- theft\n", (3, 3), "cover", "exclude"),
    "lead-in of plain lines": edit("We cover:\nFlood damage\nTheft\n", (3, 3), "cover", "exclude"),
    "lead-in put above": edit("Read on.\n\n- theft\n", (3, 3), "- theft", "We exclude:\n\n- theft"),
    "outer item": edit("- Allowed\n  - tea\n  - gin\n", (3, 3), "Allowed", "Banned"),
    "lead-in of an item's second line": edit("We cover:\n\n- Floods.\n  Storms too.\n", (4, 4), "cover", "exclude"),
    "end of the sentence": edit("Staff may work abroad\nas they like.\n", (1, 1), "as they like", "only with consent"),
    "start of the sentence": edit("All staff and guests may\nbring a dog.\n", (2, 2), "All", "No"),
    "sentence that goes on with a capital": edit("Parking is free in\nLeeds.\n", (1, 1), "Leeds", "Leeds for staff"),
    "sentence that gains a line": edit("Staff may work abroad\n", (1, 1), "abroad\n", "abroad\nonly with consent.\n"),
    "line that gains a sentence": edit("Refunds are free.\n", (1, 1), "free.", "free. Not on sale goods."),
    "figure that starts a line": edit("The limit is\n30. Ask for more.\n", (1, 2), "30", "45"),
    "decimal that starts a line": edit("2.5 Litres are allowed.\n", (1, 1), "2.5", "3.5"),
    "sign that starts a line": edit("> 50 years qualifies.\n", (1, 1), "> ", ""),
    "words run together": edit("The fault is a typical one.\n", (1, 1), "a typical", "atypical"),
}

# These also have the lines on which the text stands afterwards.
HOLDING = {
    "lines added above": (*edit("# Leave\n\nStaff get 25 days.\n", (3, 3), "Staff", "HR keeps this.\n\nStaff"), (5, 5)),
    "line with no stop added above": ("Staff get 25 days.\n", (1, 1), "Draft two\nStaff get 25 days.\n", (2, 2)),
    "paragraph added above a list": (*edit("## Yes\n\n- Tea\n", (3, 3), "- Tea", "HR keeps this.\n\n- Tea"), (5, 5)),
    "closing hashes added": (*edit("## C#\n\nMemory is freed for you.\n", (3, 3), "C#", "C# ##"), (3, 3)),
    "sections reordered": ("## A\n\nYes\n\n## B\n\nYes\n", (7, 7), "## B\n\nYes\n\n## A\n\nYes\n", (3, 3)),
    "items reordered": (
        "We sell:\n- red tea\n- red teas\n- gin\n",
        (2, 2),
        "We sell:\n- red teas\n- gin\n- red tea\n",
        (4, 4),
    ),
    "rows reordered": (TABLE, (3, 3), "| Plan | Per month |\n|---|---|\n| Pro | $30 |\n| Basic | $10 |\n", (4, 4)),
    "sentences reordered": (
        "Members may return it.\nGuests may return it.\n",
        (1, 1),
        "Guests may return it.\nMembers may return it.\n",
        (2, 2),
    ),
    "heading renumbered": (*edit("## 2. Allowed\n\n- Tea\n", (3, 3), "2.", "3."), (3, 3)),
    "subheading renumbered": (*edit("## 2.1 Allowed\n\n- Tea\n", (3, 3), "2.1", "4.2"), (3, 3)),
    "article renumbered": (*edit("## Article IV: Fees\n\nNone apply.\n", (3, 3), "IV", "V"), (3, 3)),
    "cited heading renumbered": (*edit("## 2. Allowed\n\n- Tea\n", (1, 3), "2.", "3."), (1, 3)),
    "heading restyled": (*edit("## Allowed\n\n- Tea\n", (3, 3), "## Allowed", "### **ALLOWED**"), (3, 3)),
    "item renumbered": ("Steps:\n\n1. Sign\n2. Pay\n", (4, 4), "Steps:\n\n1. Read\n2. Sign\n3. Pay\n", (5, 5)),
    "clause renumbered": ("1.1 We sell.\n1.2 You pay.\n", (2, 2), "1.1 We sell.\n1.2 We ship.\n1.3 You pay.\n", (3, 3)),
    "another row changed": (*edit(TABLE, (3, 3), "$30", "$35"), (3, 3)),
    "table padded": (TABLE, (4, 4), TABLE.replace("Plan", "Plan ").replace("Pro", "Pro  "), (4, 4)),
    "another field changed": (
        *edit("Seats: 10\nPrice: 5\nterm: one year.\n", (2, 2), "0\nPrice: 5\nterm: one", "2\nPrice: 5\nterm: a"),
        (2, 2),
    ),
    "plain lines added": ("line 1\nline 2\nline 3\n", (2, 2), "line 0\nline 1\nline 2\nline 3\nline 4\n", (3, 3)),
    "comment in code changed": (*edit("## Do\n\n```\n# one\n```\n\nUse root.\n", (7, 7), "one", "two"), (7, 7)),
    "next sentence changed": (*edit("Refunds are free.\nPostage is $5.\n", (1, 1), "5", "6"), (1, 1)),
    "wrapped": (*edit("Refunds are paid within 30 days.\n", (1, 1), "within ", "within\r\n"), (1, 2)),
    "unwrapped": (WRAPPED, (2, 2), WRAPPED.replace("\n", " "), (1, 1)),
    "wrapped elsewhere": (WRAPPED, (1, 1), WRAPPED.replace("any\n", "any ").replace("days ", "days\n"), (1, 2)),
    "rest of the sentence wrapped": (*edit(WRAPPED, (2, 2), "cannot be", "cannot\nbe"), (2, 2)),
    "item wrapped": (*edit("We sell:\n- tea from the hills\n- gin\n", (2, 2), "from ", "from\n  "), (2, 3)),
    "lead-in wrapped": (*edit("The policy covers these losses:\n\n- theft\n", (3, 3), "covers ", "covers\n"), (4, 4)),
    "quotation wrapped": (*edit("> Refunds are paid in cash.\n", (1, 1), "paid ", "paid\n> "), (1, 2)),
    "Chinese wrapped": (*edit("退款在三十天内支付。\n", (1, 1), "三十", "三\n十"), (1, 2)),
}
