import Foundation
internal import VeilwayBridge

public typealias Place = (latitude: Double, longitude: Double)

/// Where a meeting may be, and how fast people move there along a grid of streets.
public typealias Area = (southWest: Place, northEast: Place, kmPerHour: Int)

/// Times of day. An `until` that is not after `from` is on the next day.
public typealias Hours = (from: DateComponents, until: DateComponents)

/// A time that is taken. With no place, it is at home.
public typealias Event = (time: DateInterval, place: Place?)

/// For each side, whether it is near their next appointment, or else near their last.
public typealias Meeting = (start: Date, hostNearNext: Bool, guestNearNext: Bool)

extension Client {
    /// Asks for the common free slots, or with an `area`, for the one with the least travel.
    ///
    /// `firstDay` and `lastDay` are any moments of those days in `zone`.
    public func inviteMeet(
        firstDay: Date, lastDay: Date, zone: TimeZone = .current, hours: Hours = Defaults.hours,
        minutes: Int = Defaults.minutes, area: Area? = nil, triples: Triples = Defaults.triples
    ) async throws -> Session {
        let offsets = Offsets(zone: zone)
        let days = try bridged {
            try meetingDays(
                firstDay: offsets.day(of: firstDay), lastDay: offsets.day(of: lastDay),
                fromSecond: secondOfDay(hours.from), untilSecond: secondOfDay(hours.until), zone: offsets
            )
        }
        return try await inviteMeet(days: days.map(lift), zone: zone, minutes: minutes, area: area, triples: triples)
    }

    /// As the other, with each day's own hours, in order.
    public func inviteMeet(
        days: [DateInterval], zone: TimeZone = .current, minutes: Int = Defaults.minutes, area: Area? = nil,
        triples: Triples = Defaults.triples
    ) async throws -> Session {
        let days = days.map { Period(start: unixTime($0.start), end: unixTime($0.end)) }
        return try await invite {
            try $0.inviteMeet(
                zone: zone.identifier, days: days, minutes: Int64(minutes), area: area.map(lower), triples: triples.lowered
            ).result
        }
    }
}

extension Terms {
    /// When a calendar's events can bear on the slots.
    package func calendarPeriod() throws -> DateInterval {
        lift(try bridged { try VeilwayBridge.calendarPeriod(kind: kind, slots: slots) })
    }
}

private final class Offsets: ZoneOffsets {
    let zone: TimeZone

    init(zone: TimeZone) { self.zone = zone }

    func offsetAt(time: Int64) -> Int64 { Int64(zone.secondsFromGMT(for: date(time))) }

    /// From 1970.
    func day(of moment: Date) -> Int64 {
        let time = unixTime(moment)
        return (time + offsetAt(time: time)) / 86_400
    }
}

private func secondOfDay(_ time: DateComponents) throws -> UInt32 {
    let (hour, minute, second) = (time.hour ?? 0, time.minute ?? 0, time.second ?? 0)
    guard (0..<24).contains(hour), (0..<60).contains(minute), (0..<60).contains(second) else {
        throw VeilwayError(cause: .invalidInput, message: "hours are times of day, from 0:00 to 23:59")
    }
    return UInt32(3_600 * hour + 60 * minute + second)
}

func date(_ unixTime: Int64) -> Date { Date(timeIntervalSince1970: Double(unixTime)) }

/// A `Date` can be infinite, and converting that would end the app.
private func unixTime(_ date: Date) -> Int64 {
    let bounds = (Date.distantPast.timeIntervalSince1970, Date.distantFuture.timeIntervalSince1970)
    return Int64(Double.minimum(Double.maximum(date.timeIntervalSince1970, bounds.0), bounds.1).rounded(.down))
}

private func lift(_ period: Period) -> DateInterval {
    DateInterval(start: date(period.start), end: date(max(period.start, period.end)))
}

func lift(_ area: VeilwayBridge.Area) -> Area {
    let (low, high) = (area.southWest, area.northEast)
    return ((low.latitude, low.longitude), (high.latitude, high.longitude), Int(area.kmPerHour))
}

private func lower(_ area: Area) -> VeilwayBridge.Area {
    VeilwayBridge.Area(southWest: lower(area.southWest), northEast: lower(area.northEast), kmPerHour: Int64(area.kmPerHour))
}

func lower(_ place: Place) -> Coordinates { Coordinates(latitude: place.latitude, longitude: place.longitude) }

func lower(_ event: Event) -> VeilwayBridge.Event {
    VeilwayBridge.Event(start: unixTime(event.time.start), end: unixTime(event.time.end), place: event.place.map(lower))
}
