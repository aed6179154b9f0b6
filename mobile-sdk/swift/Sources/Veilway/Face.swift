import Foundation
import VeilwayBridge

/// The outcome of an attempt. `assertion` is a JWT for `nonce`, which the app's backend must check.
public struct Login: Sendable {
    public let nonce: String
    public let assertion: String?

    public var accepted: Bool { assertion != nil }
}

/// One user's face on this device. Telling a face from its photograph is the app's job.
public struct Face: Sendable {
    let driver: Driver
    let user: String
    let model: String
    let grant: (@Sendable (String) async throws -> String)?

    public func enrol(_ embedding: [Float]) async throws {
        try await run(.enrol(embedding: embedding.map { Double($0) }, grant: granted("enrol")))
    }

    public func verify(_ embedding: [Float], nonce: String = UUID().uuidString) async throws -> Login {
        guard case let .text(assertion) = try await run(.verify(embedding: embedding.map { Double($0) }, nonce: nonce)) else {
            return Login(nonce: nonce, assertion: nil)
        }
        return Login(nonce: nonce, assertion: assertion)
    }

    public func unlock() async throws { try await run(.unlock(grant: granted("unlock"))) }

    public func delete() async throws { try await run(.delete(grant: granted("delete"))) }

    public func attestationRequest() async throws -> Data {
        guard case let .bytes(request) = try await run(.attestationRequest) else { throw VeilwayError.unexpected }
        return request
    }

    public func enrolAttested(_ attestation: Data) async throws {
        try await run(.enrolAttested(attestation: attestation, grant: granted("enrol")))
    }

    @discardableResult
    private func run(_ call: VeilwayBridge.FaceCall) async throws -> VeilwayBridge.Value {
        try await driver.run(.face(user: user, model: model, call: call))
    }

    private func granted(_ action: String) async throws -> String {
        guard let grant else { throw VeilwayError(cause: .invalidInput, message: "to \(action) takes a grant: pass one to `client.face`") }
        return try await grant(action)
    }
}
