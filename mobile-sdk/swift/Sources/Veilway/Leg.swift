import Foundation
internal import VeilwayBridge

/// A ride on a `plan` or a GBFS `vehicleType`, or a journey `from` one stop `to` another. `code` is a discount's.
/// A leg with a `mode` has no `provider`.
public struct Leg: Hashable, Sendable {
    /// How a traveller moves with no provider, and for nothing.
    public enum Mode: Hashable, Sendable { case walk, bicycle, car }

    public var provider: String
    public var plan, from, to: String?
    public var minutes, km: Double?
    public var depart: Date?
    public var route, riderCategory, fareMedia, code: String?
    public var passengers: Int?
    public var vehicleType: String?
    public var mode: Mode?

    public init(
        provider: String = "", plan: String? = nil, from: String? = nil, to: String? = nil, minutes: Double? = nil, km: Double? = nil,
        depart: Date? = nil, route: String? = nil, riderCategory: String? = nil, fareMedia: String? = nil, code: String? = nil,
        passengers: Int? = nil, vehicleType: String? = nil, mode: Mode? = nil
    ) {
        (self.provider, self.plan, self.from, self.to, self.minutes, self.km) = (provider, plan, from, to, minutes, km)
        (self.depart, self.route, self.riderCategory, self.fareMedia, self.code) = (depart, route, riderCategory, fareMedia, code)
        (self.passengers, self.vehicleType, self.mode) = (passengers, vehicleType, mode)
    }
}

/// The legs of each itinerary in a `response` of OpenTripPlanner's GTFS GraphQL API.
///
/// The tables give providers' names: `feeds` by `feedId`, `agencies` by `gtfsId`, and `networks` by a rental network's
/// `networkId` or a ride-hailing provider's `id`. A leg that they do not cover fails its own itinerary, when that is priced.
public func readOtp(
    _ response: String, feeds: [String: String] = [:], agencies: [String: String] = [:], networks: [String: String] = [:]
) throws -> [[Leg]] {
    let table = ProviderTable(feeds: feeds, agencies: agencies, networks: networks)
    return try bridged { try readOtpResponse(json: response, table: table) }.map { try $0.map(Leg.init) }
}

private let modes: [Leg.Mode: VeilwayBridge.Mode] = [.walk: .walk, .bicycle: .bicycle, .car: .car]

extension Leg {
    fileprivate init(_ leg: VeilwayBridge.Leg) throws {
        self.init(
            provider: leg.provider, plan: leg.plan, from: leg.from, to: leg.to, minutes: leg.minutes, km: leg.km,
            depart: try leg.depart.map { try Date($0, strategy: Date.ISO8601FormatStyle(includingFractionalSeconds: $0.contains("."))) },
            route: leg.route, riderCategory: leg.riderCategory, fareMedia: leg.fareMedia, code: leg.code,
            passengers: leg.passengers.map(Int.init), vehicleType: leg.vehicleType, mode: modes.first { $0.value == leg.mode }?.key
        )
    }

    var lowered: VeilwayBridge.Leg {
        VeilwayBridge.Leg(
            provider: provider, plan: plan, from: from, to: to, minutes: minutes, km: km, depart: depart?.ISO8601Format(),
            route: route, riderCategory: riderCategory, fareMedia: fareMedia, code: code,
            passengers: passengers.map(Int32.init(clamping:)), vehicleType: vehicleType, mode: mode.flatMap { modes[$0] }
        )
    }
}
