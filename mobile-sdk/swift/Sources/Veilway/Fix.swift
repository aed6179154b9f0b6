internal import VeilwayBridge

/// An area that the operator has named. The device finds it, so it proves no presence.
public struct Zone: Hashable, Sendable {
    public let name: String
    /// Those of its GeoJSON feature: strings as they are, and other values as JSON.
    public let properties: [String: String]
}

/// A position in the survey's own frame. In a survey by degrees, `x` is the longitude.
public struct Fix: Hashable, Sendable {
    public let x: Double
    public let y: Double
    public let floor: String?
    public let building: String?
    /// The nearest reference points, as rows of the map, nearest first.
    public let neighbours: [Int]
    /// Whether the fix came from stock.
    public let stocked: Bool
    /// The radius in metres that holds the truth 68% of the time, if import calibrated the venue.
    public let accuracy: Double?
    /// Nil unless the survey is by degrees, or the floor has control points.
    public let latitude: Double?
    public let longitude: Double?
    /// Those that hold the fix, smallest first.
    public let zones: [Zone]
    /// From a tracker, the zones entered since its last fix.
    public let entered: [Zone]
    /// From a tracker, the zones left since its last fix.
    public let left: [Zone]
}

func lift(_ fix: VeilwayBridge.Fix) -> Fix {
    Fix(
        x: fix.x, y: fix.y, floor: fix.floor, building: fix.building, neighbours: fix.neighbours.map(Int.init),
        stocked: fix.stocked, accuracy: fix.accuracy, latitude: fix.latitude, longitude: fix.longitude,
        zones: fix.zones.map(lift), entered: fix.entered.map(lift), left: fix.left.map(lift)
    )
}

private func lift(_ zone: VeilwayBridge.Zone) -> Zone { Zone(name: zone.name, properties: zone.properties) }
