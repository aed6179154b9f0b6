import Foundation
internal import VeilwayBridge

/// A rectangle in the survey's frame. `left` and `right` are values of x, the others of y.
public struct Bounds: Hashable, Sendable {
    public let left: Double
    public let bottom: Double
    public let right: Double
    public let top: Double
}

/// What x and y are measured in.
public enum Units: Hashable, Sendable { case metres, degrees }

/// One floor of one building, with the labels that its fixes have.
public struct Floor: Hashable, Sendable {
    public let floor: String?
    public let building: String?
    public let bounds: Bounds
}

/// What an app needs to lay a venue out.
public struct Site: Hashable, Sendable {
    /// Nil from a platform of release 1.
    public let units: Units?
    public let bounds: Bounds
    public let floors: [Floor]
}

/// A picture of a floor, whose edges lie at `bounds`.
public struct Plan: Hashable, Sendable {
    public let floor: String?
    public let building: String?
    public let bounds: Bounds
    public let mediaType: String
    public let picture: Data
}

func lift(_ site: VeilwayBridge.Site) -> Site {
    let floors = site.floors.map { Floor(floor: $0.floor, building: $0.building, bounds: lift($0.bounds)) }
    return Site(units: site.units.map(lift), bounds: lift(site.bounds), floors: floors)
}

func lift(_ plan: VeilwayBridge.Plan) -> Plan {
    Plan(floor: plan.floor, building: plan.building, bounds: lift(plan.bounds), mediaType: plan.mediaType, picture: plan.picture)
}

private func lift(_ bounds: VeilwayBridge.Bounds) -> Bounds {
    Bounds(left: bounds.left, bottom: bounds.bottom, right: bounds.right, top: bounds.top)
}

private func lift(_ units: VeilwayBridge.Units) -> Units {
    switch units {
    case .metres: .metres
    case .degrees: .degrees
    }
}
