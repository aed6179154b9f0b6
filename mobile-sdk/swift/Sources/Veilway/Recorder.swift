import Foundation
internal import VeilwayBridge

/// What a `Recorder` has collected.
public struct Survey: Hashable, Sendable {
    /// CSV, for `veilway venue import`.
    public let table: String
    /// How many scans the table has.
    public let scans: Int
    /// How many were left out for not lying between two marks of one walk and floor.
    public let unplaced: Int
    /// How many were left out for being empty, or equal to the scan before.
    public let repeated: Int
}

/// Places a surveyor's scans between the places that they mark. It sends nothing.
///
/// Each `at` is in seconds on any one clock, and is by default now.
public final class Recorder: Sendable {
    private let native = VeilwayBridge.Recorder()

    public init() {}

    /// Records `scan`, which maps beacon ids to dBm.
    public func add(_ scan: [String: Double], at: TimeInterval? = nil) throws { try bridged { try native.add(scan: scan, at: at) } }

    /// Records where the surveyor is. Walk straight, at an even pace, from mark to mark.
    public func mark(x: Double, y: Double, floor: String? = nil, building: String? = nil, at: TimeInterval? = nil) throws {
        try bridged { try native.mark(x: x, y: y, floor: floor, building: building, at: at) }
    }

    /// Ends the walk, so that no scan is placed between its last mark and the next.
    public func endWalk() { native.endWalk() }

    /// Everything so far. Recording can go on. This writes the whole table, so call it off the main actor.
    public func survey() throws -> Survey {
        let survey = try bridged { try native.survey() }
        return Survey(table: survey.table, scans: Int(survey.scans), unplaced: Int(survey.unplaced), repeated: Int(survey.repeated))
    }
}
