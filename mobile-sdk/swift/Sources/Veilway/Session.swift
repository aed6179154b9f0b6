import Foundation
import VeilwayBridge

public typealias Triples = VeilwayBridge.Source
public typealias Place = (latitude: Double, longitude: Double)
public typealias Area = (southWest: Place, northEast: Place, kmPerHour: Int)

/// A time that is taken. With no place, it is at home.
public typealias Event = (time: DateInterval, place: Place?)

/// For each side, whether it is near their next appointment, or else near their last.
public typealias Meeting = (start: Date, hostNearNext: Bool, guestNearNext: Bool)

/// An invitation. Each side calls the method of its kind once. For a guest, that is the consent.
public struct Session: Sendable {
    private let driver: Driver
    private let invitation: VeilwayBridge.Invitation

    public let terms: VeilwayBridge.Terms
    public var waitSeconds = 600
    public var allowSemiHonest = false

    /// For the guest alone. It is good for 30 minutes, and once.
    public var link: String { terms.link }

    init(_ driver: Driver, _ invitation: VeilwayBridge.Invitation) throws {
        self.driver = driver
        self.invitation = invitation
        terms = try bridged { try invitation.terms() }
    }

    public func freeSlots(_ events: [Event]) async throws -> [Date] {
        guard terms.area == nil else { throw VeilwayError(cause: .invalidInput, message: "the invitation is for the nearest meeting") }
        guard case let .times(starts) = try await run(.meet(events: events.map(span), home: nil)) else { throw VeilwayError.unexpected }
        return starts.map(date)
    }

    public func nearestMeeting(_ events: [Event], home: Place) async throws -> Meeting? {
        guard terms.area != nil else { throw VeilwayError(cause: .invalidInput, message: "the invitation is not for the nearest meeting") }
        guard case let .meeting(start, host, guest) = try await run(.meet(events: events.map(span), home: lower(home))) else { return nil }
        return (date(start), host, guest)
    }

    public func commonNumbers(_ numbers: [String]) async throws -> [String] {
        guard case let .texts(common) = try await run(.contacts(numbers: numbers)) else { throw VeilwayError.unexpected }
        return common
    }

    public func product(_ vector: Data) async throws -> Int { try await run(.match(vector: vector)).integer() }

    private func run(_ input: VeilwayBridge.Input) async throws -> VeilwayBridge.Value {
        try await driver.run(.run(invitation: invitation, input: input, waitMs: Int64(waitSeconds) * 1_000, allowSemiHonest: allowSemiHonest, trustedCards: []))
    }
}

extension Client {
    /// `days` has each day's hours, in order.
    public func inviteMeet(days: [DateInterval], zone: TimeZone = .current, minutes: Int = 15, area: Area? = nil, triples: Triples = .authenticated) async throws -> Session {
        let area = area.map { VeilwayBridge.Area(southWest: lower($0.southWest), northEast: lower($0.northEast), kmPerHour: Int64($0.kmPerHour)) }
        return try await invite(.meet(zone: zone.identifier, minutes: Int64(minutes), days: days.map { span(($0, nil)) }, area: area), triples)
    }

    public func inviteContacts(byCircuit: Bool = false, limit: Int? = nil, triples: Triples = .authenticated) async throws -> Session {
        try await invite(.contacts(byCircuit: byCircuit, limit: limit.map { Int64($0) }), triples)
    }

    public func inviteMatch(length: Int, largest: Int = 1) async throws -> Session {
        try await invite(.match(length: Int64(length), largest: Int64(largest)), .authenticated)
    }

    /// Reads an invitation as its guest. Nothing is sent.
    public func invitation(_ link: String) throws -> Session {
        try Session(driver, bridged { try driver.device.invitation(link: link) })
    }

    public func match(provider: String, name: String, vector: Data, largest: Int = 1) async throws -> Int {
        try await driver.run(.match(provider: provider, name: name, vector: vector, largest: Int64(largest))).integer()
    }

    private func invite(_ ask: VeilwayBridge.Ask, _ triples: Triples) async throws -> Session {
        guard case let .invited(invitation) = try await driver.run(.invite(ask: ask, triples: triples)) else { throw VeilwayError.unexpected }
        return try Session(driver, invitation)
    }
}

private func date(_ seconds: Int64) -> Date { Date(timeIntervalSince1970: Double(seconds)) }

private func lower(_ place: Place) -> VeilwayBridge.Place { VeilwayBridge.Place(latitude: place.latitude, longitude: place.longitude) }

private func span(_ event: Event) -> VeilwayBridge.Span {
    VeilwayBridge.Span(start: Int64(event.time.start.timeIntervalSince1970), end: Int64(event.time.end.timeIntervalSince1970), place: event.place.map(lower))
}
