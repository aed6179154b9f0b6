import Foundation
internal import VeilwayBridge

/// Follows one device through a venue. Get one from `Venue.track`. Its copies share one walk.
public struct Tracker: Sendable {
    let driver: Driver
    /// A venue's bad name is thrown when it is used, as in every other call.
    let native: Result<VeilwayBridge.Tracker, any Error>

    /// As `Venue.locate`, but steadied by the scans before, and with zones entered and left.
    ///
    /// Unless `coverTraffic` is true, a scan that equals the last is not sent, and the platform can tell.
    ///
    /// - Parameter at: When `scan` was taken, in seconds on any one clock, and not before the last scan. By default, now.
    public func update(_ scan: [String: Double], at: TimeInterval? = nil) async throws -> Fix {
        lift(try await driver.run { try $0.update(tracker: native.get(), scan: scan, at: at).result })
    }

    /// The fixes of `scans`. Of those that come while a fix is under way, only the newest is used.
    ///
    /// It passes over a scan that hears nothing, or gets no usable answer, and throws any other error.
    public func follow<Scans: AsyncSequence & Sendable>(_ scans: Scans) -> Fixes where Scans.Element == [String: Double] {
        Fixes(tracker: self) { newest(of: scans) }
    }

    fileprivate func updateOrSkip(_ scan: [String: Double]) async throws -> Fix? {
        try await driver.run { try $0.updateOrSkip(tracker: native.get(), scan: scan).result }.map(lift)
    }
}

/// What `Tracker.follow` gives. It reads scans only while it is being iterated.
public struct Fixes: AsyncSequence, Sendable {
    public typealias Element = Fix

    public struct AsyncIterator: AsyncIteratorProtocol {
        fileprivate let tracker: Tracker
        fileprivate var scans: ScanStream.AsyncIterator?

        public mutating func next() async throws -> Fix? {
            while let scan = try await scans?.next() {
                do {
                    if let fix = try await tracker.updateOrSkip(scan) { return fix }
                } catch {
                    scans = nil
                    throw error
                }
            }
            try Task.checkCancellation()
            return nil
        }
    }

    fileprivate let tracker: Tracker
    fileprivate let readScans: @Sendable () -> ScanStream

    public func makeAsyncIterator() -> AsyncIterator { AsyncIterator(tracker: tracker, scans: readScans().makeAsyncIterator()) }
}

private typealias ScanStream = AsyncThrowingStream<[String: Double], any Error>

/// Reads `scans` until the stream is cancelled or dropped, and keeps only the newest.
private func newest<Scans: AsyncSequence & Sendable>(of scans: Scans) -> ScanStream where Scans.Element == [String: Double] {
    ScanStream(bufferingPolicy: .bufferingNewest(1)) { continuation in
        let reader = Task {
            do {
                for try await scan in scans {
                    if case .terminated = continuation.yield(scan) { break }
                }
                continuation.finish()
            } catch {
                continuation.finish(throwing: error)
            }
        }
        continuation.onTermination = { _ in reader.cancel() }
    }
}
