package veilway

import veilway.bridge.Coordinates
import veilway.bridge.Period
import veilway.bridge.ZoneOffsets
import veilway.bridge.meetingDays
import java.time.Instant
import java.time.LocalDate
import java.time.LocalTime
import java.time.ZoneId
import java.time.ZonedDateTime
import veilway.bridge.Area as BridgeArea
import veilway.bridge.Event as BridgeEvent

public data class Place(val latitude: Double, val longitude: Double)

/** A time that is taken. With no place, it is at home. */
public data class Event(val start: Instant, val end: Instant, val place: Place? = null)

/** Where a meeting may be, and how fast people move there along a grid of streets. */
public data class Area(val southWest: Place, val northEast: Place, val kmPerHour: Int = defaults.kmPerHour)

/** For each side, whether it is near their next appointment, or else near their last. */
public data class Meeting(val start: ZonedDateTime, val hostNearNext: Boolean, val guestNearNext: Boolean)

internal fun days(first: LocalDate, last: LocalDate, zone: ZoneId, hours: Pair<LocalTime, LocalTime>): List<Period> {
    val offsets = object : ZoneOffsets {
        override fun offsetAt(time: Long) = zone.rules.getOffset(Instant.ofEpochSecond(time)).totalSeconds.toLong()
    }
    val (from, until) = hours.toList().map { it.toSecondOfDay().toUInt() }
    return meetingDays(first.toEpochDay(), last.toEpochDay(), from, until, offsets)
}

internal fun Place.lower() = Coordinates(latitude, longitude)

internal fun Event.lower() = BridgeEvent(start.epochSecond, end.epochSecond, place?.lower())

internal fun Area.lower() = BridgeArea(southWest.lower(), northEast.lower(), kmPerHour.toLong())

internal fun BridgeArea.lift() = Area(
    Place(southWest.latitude, southWest.longitude),
    Place(northEast.latitude, northEast.longitude),
    kmPerHour.toInt(),
)
