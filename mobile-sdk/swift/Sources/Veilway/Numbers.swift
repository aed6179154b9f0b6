internal import VeilwayBridge

/// Distinct numbers in E.164, and the entries that are no full-length numbers.
public struct Numbers: Hashable, Sendable {
    public let numbers: [String]
    public let skipped: [String]
}

/// Keeps every number that could be a full one, assigned or not, and no short code. `region` is such as US.
public func normalise(_ entries: [String], region: String) throws -> Numbers {
    let book = try bridged { try normaliseNumbers(entries: entries, region: region) }
    return Numbers(numbers: book.numbers, skipped: book.skipped)
}
