"""The units whose mix-up changes a figure: 12 days is not 12 months, though 14 days is 2 weeks."""

from decimal import Decimal

from pincite._core.language.figures.figure import Unit

# What cannot be converted exactly measures something of its own.
_SIZES = {
    "time": {
        "ms msec millisecond": "0.001",
        "s sec second 秒 초": "1",
        "min minute 分钟 分間 분": "60",
        "h hr hour stunde stunden heure hora 小时 時間 시간": "3600",
        "day tag tage tagen jour día dia giorni dagen день дня дней 天 日間": "86400",
        "week wk woche wochen semaine semana": "604800",
    },
    "months": {
        "month monat monate monaten mois meses 个月 か月 ヶ月 개월": "1",
        "year yr jahre jahren ans años anos anni лет": "12",
        "decade": "120",
    },
    "length": {
        "nm nanometre nanometer": "1e-9",
        "mm millimetre millimeter": "0.001",
        "cm centimetre centimeter": "0.01",
        "metre meter": "1",
        "km kilometre kilometer": "1000",
        "inch inches": "0.0254",
        "ft foot feet": "0.3048",
        "mi mile": "1609.344",
    },
    "mass": {"mcg µg μg microgram": "1e-6", "mg milligram": "0.001", "g gram": "1", "kg kilo kilogram": "1000"},
    "volume": {"ml millilitre milliliter": "0.001", "litre liter": "1"},
    "bytes": {
        "byte": "1",
        "kb kib kilobyte": str(2**10),
        "mb mib megabyte": str(2**20),
        "gb gib gigabyte": str(2**30),
        "tb tib terabyte": str(2**40),
    },
    "power": {"watt": "1", "kw kilowatt": "1e3", "mw megawatt": "1e6", "gw gigawatt": "1e9"},
    "energy": {"wh": "1", "kwh": "1e3", "mwh": "1e6", "gwh": "1e9", "twh": "1e12"},
    "frequency": {"hz": "1", "khz": "1e3", "mhz": "1e6", "ghz": "1e9"},
    "celsius": {"°c": "1"},
    "fahrenheit": {"°f": "1"},
}
UNITS: dict[str, Unit] = {
    name + plural: (measured, Decimal(size))
    for measured, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.split()
    for plural in (("", "s") if len(name) > 1 else ("",))
}
CURRENCIES = {"$": "$", "usd": "$", "dollars": "$", "€": "€", "eur": "€", "euro": "€", "euros": "€", "gbp": "£"}
