internal import VeilwayBridge

/// One of the operator's venues.
public struct Venue: Sendable {
    let driver: Driver
    let name: String
    let coverTraffic: Bool?

    /// Finds where `scan`, which maps beacon ids to dBm, was taken.
    public func locate(_ scan: [String: Double]) async throws -> Fix {
        lift(try await driver.run { try $0.locate(venue: name, scan: scan, coverTraffic: coverTraffic).result })
    }

    /// A new tracker, for one walk. Nothing is sent until it is used.
    public func track() -> Tracker {
        Tracker(driver: driver, native: Result { try driver.device.track(venue: name, coverTraffic: coverTraffic) })
    }

    /// The venue's floors, bounds and units.
    public func site() async throws -> Site { lift(try await driver.run { try $0.site(venue: name).result }) }

    /// The plan of each floor that has one. They are kept on disk.
    ///
    /// All come in one request, so that the platform does not learn the device's floor.
    public func plans() async throws -> [Plan] { try await driver.run { try $0.plans(venue: name).result }.map(lift) }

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
