internal import VeilwayBridge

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
}

/// One of the operator's venues.
public struct Venue: Sendable {
    let driver: Driver
    let name: String
    let coverTraffic: Bool?

    /// Finds where `scan`, which maps beacon ids to dBm, was taken.
    public func locate(_ scan: [String: Double]) async throws -> Fix {
        let fix = try await driver.run { try $0.locate(venue: name, scan: scan, coverTraffic: coverTraffic).result }
        return Fix(
            x: fix.x, y: fix.y, floor: fix.floor, building: fix.building, neighbours: fix.neighbours.map(Int.init),
            stocked: fix.stocked
        )
    }

    /// Tops the stock up to `fixes`, each good for one small round trip, and returns its size.
    ///
    /// This takes seconds. A smaller `batch` than 43 ends sooner, and costs more for each fix.
    /// `progress` is told the fixes done and wanted.
    @discardableResult
    public func prepare(_ fixes: Int, batch: Int? = nil, progress: (@Sendable (Int, Int) -> Void)? = nil) async throws -> Int {
        let size = try await driver.run(progress: progress) {
            try $0.prepare(venue: name, fixes: Int64(fixes), batch: Int64(batch ?? Defaults.batch)).result
        }
        return Int(size)
    }

    /// The fixes in stock, as far as the device knows.
    public func stock() async throws -> Int { Int(try await compute { try driver.device.stock(venue: name) }) }
}

/// A scan from beacons' identifiers and dBm, each heard many times.
package func meanLevels(_ readings: [(String, Double)]) -> [String: Double] {
    averageReadings(readings: readings.map { Reading(identifier: $0, dbm: $1) })
}
