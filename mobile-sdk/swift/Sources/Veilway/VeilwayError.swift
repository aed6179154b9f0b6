import Foundation
internal import VeilwayBridge

/// What an app has to handle. No message holds a secret, and only a provider's quotes user data.
public struct VeilwayError: LocalizedError {
    public enum Cause: Hashable, Sendable {
        /// An argument is outside its limits.
        case invalidInput
        /// No access point in the scan is on the venue's map.
        case nothingHeard
        /// The venue is too large for a fix with no stock.
        case stockRequired
        /// The user has no face enrolled on this device.
        case notEnrolled
        /// Earlier attempts failed, and the next must wait for so many seconds.
        case tooSoon(retryAfter: UInt64)
        /// So many attempts failed that it takes a grant to go on.
        case lockedOut
        /// The platform did not accept the token, even a fresh one, or a grant or an attestation.
        case authentication
        /// The operator has no such thing.
        case notFound
        /// A provider refused or gave no usable answer, as the code says.
        case provider(provider: String, code: String)
        /// A provider's keys do not follow from the one that the device remembers, or the app pinned.
        case providerKey(provider: String)
        /// The other device did not come, or has gone.
        case peerLeft
        /// The other device or the relay broke the protocol, and the run gave no output.
        case aborted
        /// A quota is used up, and is renewed in so many seconds.
        case quota(retryAfter: UInt64)
        /// Retries ran out, or the call reached its limit. The same call may well work later.
        case unavailable
        /// The platform refused, or made no sense, and retrying will not help.
        case platform
        /// The state directory cannot be used.
        case state
        /// A fault in the SDK itself.
        case bug
    }

    public let cause: Cause
    public let message: String

    public var errorDescription: String? { message }
}

extension VeilwayError {
    init(_ reason: VeilwayBridge.Cause, _ detail: String) { self.init(cause: lift(reason), message: detail) }
}

func bridged<T>(_ call: () throws -> T) throws -> T {
    do {
        return try call()
    } catch let Failure.Failed(reason, detail) {
        throw VeilwayError(reason, detail)
    }
}

private func lift(_ cause: VeilwayBridge.Cause) -> VeilwayError.Cause {
    switch cause {
    case .invalidInput: .invalidInput
    case .nothingHeard: .nothingHeard
    case .stockRequired: .stockRequired
    case .notEnrolled: .notEnrolled
    case let .tooSoon(retryAfter): .tooSoon(retryAfter: retryAfter)
    case .lockedOut: .lockedOut
    case .authentication: .authentication
    case .notFound: .notFound
    case let .provider(provider, code): .provider(provider: provider, code: code)
    case let .providerKey(provider): .providerKey(provider: provider)
    case .peerLeft: .peerLeft
    case .aborted: .aborted
    case let .quota(retryAfter): .quota(retryAfter: retryAfter)
    case .unavailable: .unavailable
    case .platform: .platform
    case .state: .state
    case .bug: .bug
    }
}
