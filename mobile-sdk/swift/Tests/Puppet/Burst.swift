/// Scans to follow. All but the first come while the first one's fix waits for its token.
actor Burst {
    private let scans: [[String: Double]]
    private let isEndless: Bool
    private let asked = Gate()
    private let sent = Gate()
    private var taken = 0

    init(_ scans: [[String: Double]], isEndless: Bool) {
        self.scans = scans
        self.isEndless = isEndless
    }

    func next() async -> [String: Double]? {
        guard taken < scans.count else {
            sent.open()
            if isEndless { await Gate().wait() }
            return nil
        }
        if taken == 1 { await asked.wait() }
        taken += 1
        return scans[taken - 1]
    }

    func holdToken() async {
        asked.open()
        await sent.wait()
    }
}

private struct Gate {
    private let ends = AsyncStream<Void>.makeStream()

    func open() { ends.continuation.finish() }

    func wait() async { for await _ in ends.stream {} }
}
