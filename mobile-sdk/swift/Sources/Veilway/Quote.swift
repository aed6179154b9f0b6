import Foundation
internal import VeilwayBridge

public enum Scheme: Hashable, Sendable { case ckks, bfv, bgv }

/// Who adds up the encrypted figures.
public enum QuoteFlow: Sendable { case platform, providers }

/// An itinerary's totals. A figure is nil if any provider does not know its part.
public struct Quote: Hashable, Sendable {
    public let total: Decimal
    public let currency: String
    public let taxToAdd: Bool
    public let seconds: UInt64?
    public let metres: UInt64?
    public let co2Grams: UInt64?
    /// Whether the bundle's discount applied. Nil with no bundle, or if its node cannot say.
    public let bundleApplied: Bool?
}

/// What a billing provider recorded.
public struct Receipt: Hashable, Sendable {
    public let total: Decimal
    public let currency: String
    public let taxToAdd: Bool
}

extension Client {
    /// Trusts `provider` only with this hexadecimal `signingKey`, or one that follows from it by rotation.
    public func pinProvider(_ provider: String, signingKey: String) async throws {
        try await driver.run { try $0.pinProvider(provider: provider, signingKey: signingKey).result }
    }

    /// Prices a trip. `bundle` is one of its providers, to ask for a discount on the whole price.
    public func quote(
        _ legs: [Leg], scheme: Scheme = Defaults.scheme, flow: QuoteFlow = .platform, bundle: String? = nil
    ) async throws -> Quote {
        try await compare([legs], scheme: scheme, flow: flow, bundle: bundle)[0]
    }

    /// As `quote`, for up to 16 itineraries in one request. One that fails throws for all.
    public func compare(
        _ itineraries: [[Leg]], scheme: Scheme = Defaults.scheme, flow: QuoteFlow = .platform, bundle: String? = nil
    ) async throws -> [Quote] {
        let legs = itineraries.map { $0.map(\.lowered) }
        let options = QuoteOptions(scheme: scheme.lowered, chained: flow == .providers, bundle: bundle)
        return try await driver.run { try $0.compare(itineraries: legs, options: options).result }.map(Quote.init)
    }

    /// For each of up to 64 itineraries, its quote or the error that `quote` would throw.
    /// It may take several requests, and throws only what concerns them all.
    public func compareEach(
        _ itineraries: [[Leg]], scheme: Scheme = Defaults.scheme, flow: QuoteFlow = .platform, bundle: String? = nil
    ) async throws -> [Result<Quote, VeilwayError>] {
        let legs = itineraries.map { $0.map(\.lowered) }
        let options = QuoteOptions(scheme: scheme.lowered, chained: flow == .providers, bundle: bundle)
        return try await driver.run { try $0.compareEach(itineraries: legs, options: options).result }.map {
            switch $0 {
            case let .priced(quote): .success(Quote(quote))
            case let .failed(reason, detail): .failure(VeilwayError(reason, detail))
            }
        }
    }

    /// Has provider `billing` record the price for `account`, once for each `reference`.
    public func invoice(
        _ legs: [Leg], billing: String, account: String, reference: String, scheme: Scheme = Defaults.scheme
    ) async throws -> Receipt {
        let bill = Bill(provider: billing, account: account, reference: reference)
        let receipt = try await driver.run {
            try $0.invoice(legs: legs.map(\.lowered), bill: bill, scheme: scheme.lowered).result
        }
        return Receipt(total: money(receipt.amount, receipt.digits), currency: receipt.currency, taxToAdd: receipt.taxToAdd)
    }

    /// Tells the operator one sum: each provider's private rate times the usage given for it.
    public func report(measure: String, usage: [String: Int64], scheme: Scheme = Defaults.scheme) async throws {
        try await driver.run { try $0.report(measure: measure, usage: usage, scheme: scheme.lowered).result }
    }

    /// The scalar product with a provider's vector called `name`, which only this device learns.
    public func match(provider: String, name: String, vector: Data, largest: Int = Defaults.largest) async throws -> Int {
        let product = try await driver.run {
            try $0.matchProvider(provider: provider, name: name, vector: vector, largest: Int64(largest)).result
        }
        return Int(product)
    }
}

extension Quote {
    fileprivate init(_ quote: VeilwayBridge.Quote) {
        self.init(
            total: money(quote.amount, quote.digits), currency: quote.currency, taxToAdd: quote.taxToAdd, seconds: quote.seconds,
            metres: quote.metres, co2Grams: quote.co2Grams, bundleApplied: quote.bundleApplied
        )
    }
}

extension Scheme {
    init(_ scheme: VeilwayBridge.Scheme) {
        switch scheme {
        case .ckks: self = .ckks
        case .bfv: self = .bfv
        case .bgv: self = .bgv
        }
    }

    fileprivate var lowered: VeilwayBridge.Scheme {
        switch self {
        case .ckks: .ckks
        case .bfv: .bfv
        case .bgv: .bgv
        }
    }
}

private func money(_ amount: UInt64, _ digits: UInt8) -> Decimal {
    Decimal(sign: .plus, exponent: -Int(digits), significand: Decimal(amount))
}
