import Foundation
import VeilwayBridge

/// Drives the Rust client's step machines with URLSession.
actor Driver {
    nonisolated let device: VeilwayBridge.Device
    private let url: URL
    private let http: URLSession
    private let fetchToken: @Sendable () async throws -> String
    private var token: String?

    init(url: URL, device: VeilwayBridge.Device, http: URLSession, token: @escaping @Sendable () async throws -> String) {
        self.url = url
        self.device = device
        self.http = http
        fetchToken = token
    }

    @discardableResult
    func run(_ call: VeilwayBridge.Call, progress: (@Sendable (Int, Int) -> Void)? = nil) async throws -> VeilwayBridge.Value {
        let operation = try await compute { [device] in try device.start(call: call) }
        var outcome: VeilwayBridge.Outcome?
        while true {
            try Task.checkCancellation()
            let step = try await compute { [outcome] in try operation.resume(outcome: outcome) }
            outcome = nil
            switch step {
            case let .send(method, path, headers, body, freshToken):
                if freshToken || token == nil { token = try await fetchToken() }
                var request = URLRequest(url: URL(string: url.absoluteString.trimmingCharacters(in: ["/"]) + path) ?? url)
                request.httpMethod = method
                request.httpBody = method == "POST" ? body : nil
                request.allHTTPHeaderFields = headers
                request.setValue("Bearer \(token ?? "")", forHTTPHeaderField: "Authorization")
                outcome = await send(request)
            case .card:
                outcome = .noReply(reason: "this SDK takes no smartcard")
            case let .wait(milliseconds):
                try await Task.sleep(nanoseconds: milliseconds * 1_000_000)
            case let .progress(done, total):
                progress?(Int(done), Int(total))
            case let .done(value):
                return value
            }
        }
    }

    private func send(_ request: URLRequest) async -> VeilwayBridge.Outcome {
        do {
            let (body, response) = try await http.data(for: request)
            guard let reply = response as? HTTPURLResponse else { return .noReply(reason: "the reply is not HTTP") }
            return .reply(
                status: UInt16(clamping: reply.statusCode),
                retryAfter: reply.value(forHTTPHeaderField: "Retry-After"),
                location: reply.value(forHTTPHeaderField: "Location"),
                body: body
            )
        } catch {
            return .noReply(reason: error.localizedDescription)
        }
    }

    /// A step can take seconds, which would hold up one of Swift's few cooperative threads.
    private func compute<T>(_ work: @escaping @Sendable () throws -> T) async throws -> T {
        try await withCheckedThrowingContinuation { continuation in
            DispatchQueue.global().async { continuation.resume(with: Result { try bridged(work) }) }
        }
    }
}
