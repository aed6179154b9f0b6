"""What a fare product costs a rider."""

from collections import defaultdict
from collections.abc import Collection
from decimal import Decimal
from typing import NamedTuple

from veilway_edge.fares import Classed, FareError, Leg, Passes, needs, only_currency
from veilway_edge.gtfs.feed import Feed


class Cheapest(NamedTuple):
    amount: Decimal
    media: dict[str, set[str]]
    """For each product at that amount, its media. An empty one stands for any."""


class _Offer(NamedTuple):
    product: str
    amount: Decimal
    currency: str
    category: str
    medium: str
    classed: Classed


class Products:
    def __init__(self, feed: Feed, passes: Passes, currency: str | None) -> None:
        self._offers = defaultdict[str, list[_Offer]](list)
        classes: dict[tuple[str, str], Classed] = {}
        for row in feed.rows("fare_products", "fare_product_id", "amount", "currency"):
            product = row["fare_product_id"]
            name = row["fare_product_name"]
            if (product, name) not in classes:
                classes[product, name] = passes.classify(product, name)
            offer = _Offer(
                product,
                row.money("amount"),
                row["currency"].upper(),
                row["rider_category_id"],
                row["fare_media_id"],
                classes[product, name],
            )
            self._offers[product].append(offer)
        self.classes = list(classes.values())
        found = {offer.currency for offers in self._offers.values() for offer in offers}
        self.currency = only_currency(found, currency, feed.source)
        categories = list(feed.rows("rider_categories", "rider_category_id"))
        self.categories = {
            row["rider_category_id"]: row["rider_category_name"] for row in categories
        }
        self._defaults = {
            row["rider_category_id"]
            for row in categories
            if row.choice("is_default_fare_category", 1)
        }
        self.media = {
            row["fare_media_id"]: row["fare_media_name"]
            for row in feed.rows("fare_media", "fare_media_id")
        }

    def cheapest(self, products: Collection[str], leg: Leg) -> Cheapest:
        """Among the products that this rider can buy for one ride."""
        if leg.rider_category is not None and leg.rider_category not in self.categories:
            raise FareError("unknown-category", f"there is no rider category {leg.rider_category}")
        if leg.fare_media is not None and leg.fare_media not in self.media:
            raise FareError("unknown-media", f"there is no fare medium {leg.fare_media}")
        offers = [
            one
            for product in products
            for one in self._offers.get(product, ())
            if one.currency == self.currency
        ]
        categories = {"", *(self._defaults if leg.rider_category is None else [leg.rider_category])}
        eligible = [offer for offer in offers if offer.category in categories]
        if offers and not eligible and not categories - {""}:
            raise needs("rider_category", "the feed names no default one")
        usable = [
            offer
            for offer in eligible
            if leg.fare_media is None or offer.medium in ("", leg.fare_media)
        ]
        if not usable:
            raise FareError("no-rule", "no fare product suits this rider and fare medium")
        singles = [offer for offer in usable if offer.classed.kind == "ride"]
        if not singles:
            raise min(usable).classed.refusal()
        media = {offer.medium for offer in singles} - {""} or {""}
        prices = {
            min(offer.amount for offer in singles if offer.medium in ("", medium))
            for medium in media
        }
        if len(prices) > 1:
            raise needs("fare_media", f"the fare differs among {', '.join(sorted(media))}")
        amount = prices.pop()
        bought = defaultdict[str, set[str]](set)
        for offer in singles:
            if offer.amount == amount:
                bought[offer.product].add(leg.fare_media or offer.medium)
        return Cheapest(amount, bought)
