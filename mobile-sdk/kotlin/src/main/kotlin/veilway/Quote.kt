package veilway

import veilway.bridge.Compared
import veilway.bridge.Item
import java.math.BigDecimal
import veilway.bridge.Catalogue as BridgeCatalogue
import veilway.bridge.Quote as BridgeQuote
import veilway.bridge.Receipt as BridgeReceipt
import veilway.bridge.Scheme as BridgeScheme

public enum class Scheme { CKKS, BFV, BGV }

/** Who adds up the encrypted figures. */
public enum class QuoteFlow { PLATFORM, PROVIDERS }

public data class Provider(val name: String, val currency: String)

/** What a leg with one provider can name. Each map is from an id to a name for people. */
public data class Catalogue(
    val plans: Map<String, String>,
    val stops: Map<String, String>,
    val routes: Map<String, String>,
    val riderCategories: Map<String, String>,
    val fareMedia: Map<String, String>,
    val measures: List<String>,
)

/** An itinerary's totals. A figure is null if any provider does not know its part. */
public data class Quote(
    val total: BigDecimal,
    val currency: String,
    val taxToAdd: Boolean,
    val seconds: Long?,
    val metres: Long?,
    val co2Grams: Long?,
    /** Whether the bundle's discount applied. Null with no bundle, or if its node cannot say. */
    val bundleApplied: Boolean? = null,
)

/** What a billing provider recorded. */
public data class Receipt(val total: BigDecimal, val currency: String, val taxToAdd: Boolean)

internal fun Scheme.lower() = BridgeScheme.valueOf(name)

internal fun BridgeScheme.lift() = Scheme.valueOf(name)

internal fun Compared.lift(): Result<Quote> = when (this) {
    is Compared.Priced -> Result.success(quote.lift())
    is Compared.Failed -> Result.failure(exception(reason, detail))
}

internal fun BridgeQuote.lift() = Quote(
    BigDecimal.valueOf(amount.toLong(), digits.toInt()),
    currency,
    taxToAdd,
    seconds?.toLong(),
    metres?.toLong(),
    co2Grams?.toLong(),
    bundleApplied,
)

internal fun BridgeReceipt.lift() = Receipt(BigDecimal.valueOf(amount.toLong(), digits.toInt()), currency, taxToAdd)

internal fun BridgeCatalogue.lift(): Catalogue {
    fun List<Item>.byId() = associate { it.id to it.name }
    return Catalogue(plans.byId(), stops.byId(), routes.byId(), riderCategories.byId(), fareMedia.byId(), measures)
}
