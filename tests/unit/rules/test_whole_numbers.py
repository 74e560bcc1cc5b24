"""A number bears out only itself: not a part of it, and not its opposite."""

import pytest


@pytest.mark.parametrize(
    ("written", "whole", "part"),
    [
        ("two hundred fifty", "250", "fifty"),
        ("two hundred fifty", "250", "100"),
        ("two hundred and fifty", "250", "fifty"),
        ("twenty five", "25", "five"),
        ("one thousand, two hundred", "1,200", "two hundred"),
        ("two point five", "2.5", "five"),
        ("5 million", "5,000,000", "1 million"),
        ("three dozen", "36", "12"),
        ("1 200", "1,200", "200"),
        ("1\u202f200", "1,200", "200"),
        ("1 200 300", "1,200,300", "200 300"),
        ("1 200.5", "1,200.5", "200.5"),
        ("1 200 million", "1.2 billion", "200 million"),
        ("$1 200", "$1,200", "200"),
        ("-1 200", "-1,200", "1,200"),
        ("12,5 kg", "12.5 kg", "5 kg"),
        ("minus 20", "-20", "20"),
        ("minus twenty", "-20", "twenty"),
        ("−20", "minus twenty", "20"),
    ],
)
@pytest.mark.parametrize("said", ["{} units in stock.", "The depot has {} units in stock."])
def test_only_the_whole_number_is_borne_out(findings, said, written, whole, part):
    source = f"The depot has {written} units in stock.\n"
    assert findings(said.format(whole), source) == []
    assert [finding["rule"] for finding in findings(said.format(part), source)] == ["figure-unsupported"]


@pytest.mark.parametrize(
    ("said", "source"),
    [
        ("The depot has 200 pallets.", "| Site | Docks | Pallets |\n|---|---|---|\n| Depot | 1 | 200 |\n"),
        ("The depot has 200 pallets.", "Site Docks Pallets\nDepot 1 200\n"),
        ("The depot held 200 pallets.", "On March 3 200 pallets were in the depot.\n"),
        ("The depot held 1,200 pallets.", "In 2020 1 200 pallets were in the depot.\n"),
        ("Sales fell by 3.2%.", "The change in sales was -3.2%.\n"),
        ("The poll has a margin of 3 points.", "The margin of the poll is plus or minus 3 points.\n"),
        ("Delivery may take 20 days.", "Delivery takes 10 -20 days.\n"),
    ],
)
def test_numbers_that_only_stand_together_are_each_borne_out(findings, said, source):
    assert findings(said, source) == []


@pytest.mark.parametrize(
    "source",
    [
        "La salle compte deux cent cinquante places pour les spectateurs.",
        "La sala tiene doscientos cincuenta asientos para los espectadores.",
        "Die Halle hat zweihundertfünfzig Plätze für die Zuschauer.",
    ],
)
def test_a_compound_in_another_language_is_one_number(findings, source):
    assert findings("The hall has 250 seats.", source) == []
    assert [finding["rule"] for finding in findings("The hall has 50 seats.", source)] == ["figure-unsupported"]
