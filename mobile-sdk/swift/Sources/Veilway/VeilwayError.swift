import Foundation
import VeilwayBridge

/// What an app has to handle. No message holds a secret, and only a provider's quotes user data.
public struct VeilwayError: LocalizedError {
    public let cause: VeilwayBridge.Cause
    public let message: String

    public var errorDescription: String? { message }

    static let unexpected = VeilwayError(cause: .bug, message: "the SDK has a fault: please report it")
}

func bridged<T>(_ call: () throws -> T) throws -> T {
    do {
        return try call()
    } catch let VeilwayBridge.Failure.Failed(reason, detail) {
        throw VeilwayError(cause: reason, message: detail)
    }
}
