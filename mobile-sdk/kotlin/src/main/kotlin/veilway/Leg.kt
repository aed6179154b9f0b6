package veilway

import veilway.bridge.ProviderTable
import veilway.bridge.readOtpResponse
import java.time.OffsetDateTime
import java.time.format.DateTimeFormatter
import veilway.bridge.Leg as BridgeLeg
import veilway.bridge.Mode as BridgeMode

/** How a traveller moves with no provider, and for nothing. */
public enum class Mode { WALK, BICYCLE, CAR }

/**
 * A ride on a [plan] or a GBFS [vehicleType], or a journey [from] one stop [to] another. [code] is a discount's.
 * A leg with a [mode] has no [provider].
 */
public data class Leg(
    val provider: String = "",
    val plan: String? = null,
    val from: String? = null,
    val to: String? = null,
    val minutes: Double? = null,
    val km: Double? = null,
    val depart: OffsetDateTime? = null,
    val route: String? = null,
    val riderCategory: String? = null,
    val fareMedia: String? = null,
    val code: String? = null,
    val passengers: Int? = null,
    val vehicleType: String? = null,
    val mode: Mode? = null,
)

/**
 * The legs of each itinerary in a [response] of OpenTripPlanner's GTFS GraphQL API.
 *
 * The tables give providers' names: [feeds] by `feedId`, [agencies] by `gtfsId`, and [networks] by a rental network's
 * `networkId` or a ride-hailing provider's `id`. A leg that they do not cover fails its own itinerary, when that is priced.
 */
public fun readOtp(
    response: String,
    feeds: Map<String, String> = emptyMap(),
    agencies: Map<String, String> = emptyMap(),
    networks: Map<String, String> = emptyMap(),
): List<List<Leg>> =
    bridged { readOtpResponse(response, ProviderTable(feeds, agencies, networks)) }.map { it.map(BridgeLeg::lift) }

internal fun List<List<Leg>>.lower() = map { it.map(Leg::lower) }

internal fun Leg.lower() = BridgeLeg(
    provider, plan, from, to, minutes, km, depart?.format(DateTimeFormatter.ISO_OFFSET_DATE_TIME),
    route, riderCategory, fareMedia, code, passengers, vehicleType, mode?.let { BridgeMode.valueOf(it.name) },
)

private fun BridgeLeg.lift() = Leg(
    provider, plan, from, to, minutes, km, depart?.let(OffsetDateTime::parse),
    route, riderCategory, fareMedia, code, passengers, vehicleType, mode?.let { Mode.valueOf(it.name) },
)
