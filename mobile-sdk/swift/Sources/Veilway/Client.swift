import Foundation
import VeilwayBridge

/// A device. Keep one for the app's life. Each call can be cancelled between its steps.
public struct Client: Sendable {
    let driver: Driver

    /// `token` gets a device token from the app's backend: at first, and whenever one is refused.
    public init(
        url: URL,
        patienceSeconds: Int = 30,
        http: URLSession = URLSession(configuration: .ephemeral),
        token: @escaping @Sendable () async throws -> String
    ) throws {
        let device = try bridged {
            try VeilwayBridge.Device(directory: Storage.directory().path, key: Storage.key(), patienceMs: Int64(patienceSeconds) * 1_000)
        }
        driver = Driver(url: url, device: device, http: http, token: token)
    }

    public func venue(_ name: String) -> Venue { Venue(driver: driver, name: name) }

    /// Given `enrol`, `unlock` or `delete`, `grant` gets a grant for it from the app's backend.
    public func face(user: String, model: String = "default", grant: (@Sendable (String) async throws -> String)? = nil) -> Face {
        Face(driver: driver, user: user, model: model, grant: grant)
    }

    public func venues() async throws -> [String] {
        guard case let .offered(venues, _) = try await driver.run(.browse) else { throw VeilwayError.unexpected }
        return venues
    }

    public func providers() async throws -> [(name: String, currency: String)] {
        guard case let .offered(_, providers) = try await driver.run(.browse) else { throw VeilwayError.unexpected }
        return providers.map { ($0.id, $0.name) }
    }

    public func catalogue(_ provider: String) async throws -> VeilwayBridge.Catalogue {
        guard case let .described(catalogue) = try await driver.run(.describe(provider: provider)) else { throw VeilwayError.unexpected }
        return catalogue
    }
}

extension VeilwayBridge.Value {
    func integer() throws -> Int {
        guard case let .number(number) = self else { throw VeilwayError.unexpected }
        return Int(number)
    }
}
