import Foundation
internal import VeilwayBridge

#if canImport(FoundationNetworking)
import FoundationNetworking
#endif

/// Totals over a client's requests, retries included. Bytes are those of the bodies.
public struct Traffic: Hashable, Sendable {
    public let roundTrips: Int
    public let bytesSent: Int
    public let bytesReceived: Int
}

/// A device. Keep one for the app's life. Each call can be cancelled, and throws `VeilwayError`.
public struct Client: Sendable {
    private(set) var driver: Driver

    /// - Parameters:
    ///   - patienceSeconds: How long a request may go without progress, over all its attempts.
    ///   - http: A session with your own TLS or proxy settings. The SDK sets the timeouts, and follows no redirect.
    ///   - stateDir: Where keys and stock are kept. Never copy it. It is kept out of backups, and is by default in
    ///     Application Support.
    ///   - stateKey: 32 secret bytes that seal the state. By default a key is in the Keychain, or with none, beside the state.
    ///   - token: Gets a device token from the app's backend: at first, and whenever one is refused.
    public init(
        url: URL,
        patienceSeconds: Int = Defaults.patienceSeconds,
        http: URLSession = URLSession(configuration: .ephemeral),
        stateDir: URL? = nil,
        stateKey: Data? = nil,
        token: @escaping @Sendable () async throws -> String
    ) throws {
        let directory = try stateDir ?? Storage.directory()
        let device = try bridged {
            try Device(
                url: url.absoluteString,
                directory: directory.path,
                key: stateKey ?? Storage.key(),
                patienceMs: milliseconds(Double(patienceSeconds))
            )
        }
        #if canImport(Darwin)
        // The client works in this folder, so the app's own files are still backed up.
        try Storage.explained { try excludeFromBackup(directory.appendingPathComponent("veilway", isDirectory: true)) }
        #endif
        #if canImport(FoundationNetworking)
        let http = URLSession(configuration: http.configuration, delegate: TaskDelegates(), delegateQueue: nil)
        #endif
        driver = Driver(device: device, http: http, token: token)
    }

    /// The same device, on which a call that has taken `seconds` fails as `unavailable`.
    /// That holds for its venues, faces and sessions too.
    public func within(seconds: TimeInterval) throws -> Client {
        var limited = self
        limited.driver.device = try bridged { try driver.device.within(limitMs: milliseconds(seconds)) }
        return limited
    }

    /// The same device, which uses no ML-KEM, and so sets its link up in 430 KB less. A quantum computer could then
    /// open its recorded traffic.
    public func withoutPostQuantum() -> Client {
        var classical = self
        classical.driver.device = driver.device.withoutPostQuantum()
        return classical
    }

    /// The same device, which refuses a provider, a peer or a protocol that is not post-quantum, before it sends any input.
    public func requirePostQuantum() -> Client {
        var strict = self
        strict.driver.device = driver.device.requirePostQuantum()
        return strict
    }

    /// The operator's venue called `name`. Nothing is sent until it is used.
    ///
    /// - Parameter coverTraffic: Whether a scan that hears nothing sends what any other would, so that the platform
    ///   cannot tell. By default it does if the venue has tiles.
    public func venue(_ name: String, coverTraffic: Bool? = nil) -> Venue {
        Venue(driver: driver, name: name, coverTraffic: coverTraffic)
    }

    /// The face of `user`, the app's id for a person, which the platform stores.
    ///
    /// - Parameters:
    ///   - model: The operator's calibration for the model that the embeddings come from.
    ///   - grant: Given `enrol`, `unlock` or `delete`, gets a grant for it from the app's backend.
    public func face(
        user: String, model: String = Defaults.model, grant: (@Sendable (String) async throws -> String)? = nil
    ) -> Face {
        Face(driver: driver, name: FaceName(user: user, model: model), grant: grant)
    }

    public var traffic: Traffic {
        let counts = driver.device.traffic()
        return Traffic(
            roundTrips: Int(counts.roundTrips), bytesSent: Int(counts.bytesSent), bytesReceived: Int(counts.bytesReceived)
        )
    }

    package func provokeBug() async throws { try await driver.run { try $0.provokeBug().result } }
}
