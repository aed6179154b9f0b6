"""A trip's figures in words, for both `edge price` and `demo quote`."""

from decimal import Decimal


def describe(
    total: Decimal,
    currency: str,
    tax_to_add: bool,
    seconds: int | None,
    metres: int | None,
    co2_grams: int | None,
) -> str:
    time = "time unknown" if seconds is None else f"{seconds / 60:,.1f} min"
    distance = "distance unknown" if metres is None else f"{metres / 1000:,.1f} km"
    co2 = "CO2 unknown" if co2_grams is None else f"{co2_grams:,} g of CO2"
    return (
        f"{total} {currency}{', with tax to add' if tax_to_add else ''}; {time}; {distance}; {co2}."
    )
