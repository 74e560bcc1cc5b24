"""A figure must stand in the row and column that its claim names."""

import pytest

VANS = """| Van | Maker | Seats | Doors | Load (max) | Price |
|---|---|---|---|---|---|
| City | Norda | 2 | 3 | 600 kg | $40 |
| Cargo | Velt | 3 | 4 | 900 kg | $55 |
| Cargo Long | Velt | 6 | 5 | 1,400 kg | $70 |
"""
SALES = "Year,Revenue,Profit\n2021,120,14\n2022,150,19\n"


@pytest.mark.parametrize(
    "said",
    [
        "The Cargo van has a load of 900 kg.",
        "The Cargo Long van has a load of 1,400 kg.",
        "The Cargo van has 3 seats and 4 doors.",
        "The City van has 3 doors.",
        "The City van has a load of 600 kg, and the next van 900 kg.",
        "Unlike the City van, the Velt van has a load of 900 kg.",
        "The City van has a load of under 900 kg.",
        "The City van, with its few seats, costs $40.",
        "One van has a load of 900 kg.",
    ],
)
def test_a_figure_in_its_own_cell_passes(findings, said):
    assert findings(said, VANS) == []


@pytest.mark.parametrize(
    ("said", "cell"),
    [
        ("The City van has a load of 900 kg.", 'Under "Load (max)", "City" has "600 kg".'),
        ("The Cargo van has a load of 1,400 kg.", 'Under "Load (max)", "Cargo" has "900 kg".'),
        ("The price of the Cargo van is $40.", 'Under "Price", "Cargo" has "$55".'),
        ("The Cargo van has 4 seats.", 'Under "Seats", "Cargo" has "3".'),
    ],
)
def test_a_figure_from_another_cell_is_reported_with_the_right_one(findings, said, cell):
    [finding] = findings(said, VANS)
    assert (finding["rule"], finding["severity"]) == ("figure-unsupported", "warning")
    assert cell in finding["message"]


@pytest.mark.parametrize(
    ("said", "reported"),
    [
        ("Revenue was 150 in 2022.", 0),
        ("Revenue rose from 120 in 2021 to 150 in 2022.", 0),
        ("Revenue was 150 in 2021.", 1),
        ("Profit was 150 in 2022.", 1),
    ],
)
def test_a_csv_file_is_a_table(findings, said, reported):
    assert len(findings(said, SALES, "sales.csv", "2-3")) == reported


def test_a_figure_that_the_prose_gives_too_passes(findings):
    source = f"{VANS}\nWith a trailer, the City van takes a load of 900 kg.\n"
    assert findings("The City van has a load of 900 kg.", source) == []
