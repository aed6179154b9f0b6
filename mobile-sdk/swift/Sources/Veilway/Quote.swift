import Foundation
import VeilwayBridge

public typealias Scheme = VeilwayBridge.Scheme

/// Who adds up the encrypted figures.
public enum QuoteFlow: Sendable { case platform, providers }

/// A ride on a `plan`, or a journey `from` one stop `to` another. `code` is a discount's.
public struct Leg: Sendable {
    let lowered: VeilwayBridge.Leg

    public init(
        provider: String, plan: String? = nil, from: String? = nil, to: String? = nil, minutes: Double? = nil, km: Double? = nil,
        depart: Date? = nil, route: String? = nil, riderCategory: String? = nil, fareMedia: String? = nil, code: String? = nil
    ) {
        lowered = VeilwayBridge.Leg(
            provider: provider, plan: plan, from: from, to: to, minutes: minutes, km: km, depart: depart?.ISO8601Format(),
            route: route, riderCategory: riderCategory, fareMedia: fareMedia, code: code
        )
    }
}

/// An itinerary's totals. A figure is nil if any provider does not know its part.
public struct Quote: Sendable {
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
public struct Receipt: Sendable {
    public let total: Decimal
    public let currency: String
    public let taxToAdd: Bool
}

extension Client {
    /// Trusts `provider` only with this hexadecimal `signingKey`, or one that follows from it by rotation.
    public func pinProvider(_ provider: String, signingKey: String) async throws {
        try await driver.run(.pinProvider(provider: provider, signingKey: signingKey))
    }

    public func quote(_ legs: [Leg], scheme: Scheme = .ckks, flow: QuoteFlow = .platform, bundle: String? = nil) async throws -> Quote {
        try await compare([legs], scheme: scheme, flow: flow, bundle: bundle)[0]
    }

    public func compare(_ itineraries: [[Leg]], scheme: Scheme = .ckks, flow: QuoteFlow = .platform, bundle: String? = nil) async throws -> [Quote] {
        let legs = itineraries.map { $0.map(\.lowered) }
        guard case let .priced(quotes) = try await driver.run(.compare(itineraries: legs, scheme: scheme, chained: flow == .providers, bundle: bundle)) else {
            throw VeilwayError.unexpected
        }
        return quotes.map {
            Quote(total: money($0.amount, $0.digits), currency: $0.currency, taxToAdd: $0.taxToAdd, seconds: $0.seconds, metres: $0.metres, co2Grams: $0.co2Grams, bundleApplied: $0.bundleApplied)
        }
    }

    public func invoice(_ legs: [Leg], billing: String, account: String, reference: String, scheme: Scheme = .ckks) async throws -> Receipt {
        let value = try await driver.run(.invoice(legs: legs.map(\.lowered), billing: billing, account: account, reference: reference, scheme: scheme))
        guard case let .billed(receipt) = value else { throw VeilwayError.unexpected }
        return Receipt(total: money(receipt.amount, receipt.digits), currency: receipt.currency, taxToAdd: receipt.taxToAdd)
    }

    public func report(measure: String, usage: [String: Int64], scheme: Scheme = .ckks) async throws {
        try await driver.run(.report(measure: measure, usage: usage, scheme: scheme))
    }
}

private func money(_ amount: UInt64, _ digits: UInt8) -> Decimal {
    Decimal(sign: .plus, exponent: -Int(digits), significand: Decimal(amount))
}
