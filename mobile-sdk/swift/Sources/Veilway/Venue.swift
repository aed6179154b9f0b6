import VeilwayBridge

/// A position in the survey's own frame. In a survey by degrees, `x` is the longitude.
public struct Fix: Sendable {
    public let x: Double
    public let y: Double
    public let floor: String?
    public let building: String?
    public let neighbours: [Int]
    public let stocked: Bool
}

public struct Venue: Sendable {
    let driver: Driver
    let name: String

    /// Finds where `scan`, which maps beacon ids to dBm, was taken.
    public func locate(_ scan: [String: Double]) async throws -> Fix {
        guard case let .fix(x, y, floor, building, neighbours, stocked) = try await driver.run(.locate(venue: name, scan: scan)) else {
            throw VeilwayError.unexpected
        }
        return Fix(x: x, y: y, floor: floor, building: building, neighbours: neighbours.map { Int($0) }, stocked: stocked)
    }

    /// Tops the stock up to `fixes`, which takes seconds, and returns its size.
    @discardableResult
    public func prepare(_ fixes: Int, batch: Int? = nil, progress: (@Sendable (Int, Int) -> Void)? = nil) async throws -> Int {
        try await driver.run(.prepare(venue: name, fixes: Int64(fixes), batch: batch.map { Int64($0) }), progress: progress).integer()
    }

    public func stock() async throws -> Int { try await driver.run(.stock(venue: name)).integer() }
}
