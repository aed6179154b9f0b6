package veilway

import veilway.bridge.Span
import java.time.Instant
import java.time.LocalDate
import java.time.LocalTime
import java.time.ZoneId
import java.time.ZonedDateTime
import veilway.bridge.Area as BridgeArea
import veilway.bridge.Place as BridgePlace

public data class Place(val latitude: Double, val longitude: Double)

/** A time that is taken. With no place, it is at home. */
public data class Event(val start: Instant, val end: Instant, val place: Place? = null)

/** Where a meeting may be, and how fast people move there along a grid of streets. */
public data class Area(val southWest: Place, val northEast: Place, val kmPerHour: Int = 15)

/** For each side, whether it is near their next appointment, or else near their last. */
public data class Meeting(val start: ZonedDateTime, val hostNearNext: Boolean, val guestNearNext: Boolean)

/** An end that is not after the start is on the next day. The client refuses too many days. */
internal fun days(first: LocalDate, last: LocalDate, zone: ZoneId, hours: Pair<LocalTime, LocalTime>): List<Span> =
    generateSequence(first) { it.plusDays(1) }.takeWhile { it <= last }.take(1_000).toList().map { day ->
        val endDay = if (hours.second > hours.first) day else day.plusDays(1)
        Span(
            ZonedDateTime.of(day, hours.first, zone).toEpochSecond(),
            ZonedDateTime.of(endDay, hours.second, zone).toEpochSecond(),
            null,
        )
    }

internal fun Place.lower() = BridgePlace(latitude, longitude)

internal fun Event.lower() = Span(start.epochSecond, end.epochSecond, place?.lower())

internal fun Area.lower() = BridgeArea(southWest.lower(), northEast.lower(), kmPerHour.toLong())

internal fun BridgeArea.lift() = Area(
    Place(southWest.latitude, southWest.longitude),
    Place(northEast.latitude, northEast.longitude),
    kmPerHour.toInt(),
)
