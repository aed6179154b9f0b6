import Foundation
import Veilway

/// A value of the conformance suite. Asking for the wrong type ends the puppet.
enum Json: Codable, Sendable {
    case null
    case flag(Bool)
    case whole(Int)
    case real(Double)
    case string(String)
    case array([Json])
    case object([String: Json])

    init(from decoder: any Decoder) throws {
        let value = try decoder.singleValueContainer()
        let readers: [() throws -> Json] = [
            { .flag(try value.decode(Bool.self)) }, { .whole(try value.decode(Int.self)) },
            { .real(try value.decode(Double.self)) }, { .string(try value.decode(String.self)) },
            { .array(try value.decode([Json].self)) }, { .object(try value.decode([String: Json].self)) },
        ]
        self = readers.lazy.compactMap { try? $0() }.first ?? .null
    }

    func encode(to encoder: any Encoder) throws {
        switch self {
        case .null: try Int?.none.encode(to: encoder)
        case let .flag(value): try value.encode(to: encoder)
        case let .whole(value): try value.encode(to: encoder)
        case let .real(value): try value.encode(to: encoder)
        case let .string(value): try value.encode(to: encoder)
        case let .array(value): try value.encode(to: encoder)
        case let .object(value): try value.encode(to: encoder)
        }
    }

    /// Any result of the SDK's, with its properties' names in snake case.
    init(plain value: Any) {
        let mirror = Mirror(reflecting: value)
        if mirror.displayStyle == .optional {
            self = mirror.children.first.map { Json(plain: $0.value) } ?? .null
            return
        }
        switch value {
        case is Void: self = .null
        case let value as Json: self = value
        case let value as Date: self = .whole(Int(value.timeIntervalSince1970))
        case let value as Data: self = .string(value.hex)
        case let value as String: self = .string(value)
        case let value as any BinaryInteger: self = .whole(Int(value))
        case let value as Double: self = .real(value)
        case let value as Bool: self = .flag(value)
        case is Decimal, is Triples, is Units: self = .string("\(value)")
        case let items as [Catalogue.Item] where type(of: value) == [Catalogue.Item].self:
            self = .object(Dictionary(items.map { ($0.id, .string($0.name)) }) { $1 })
        case let value as [String: Any]: self = .object(value.mapValues(Json.init(plain:)))
        case let value as Place: self = .array([.real(value.latitude), .real(value.longitude)])
        case _ where mirror.displayStyle == .collection: self = .array(mirror.children.map { Json(plain: $0.value) })
        default: self = .object(Dictionary(mirror.children.map { (snakeCase($0.label!), Json(plain: $0.value)) }) { $1 })
        }
    }

    subscript(optional name: String) -> Json? {
        if case .null = fields[name] { nil } else { fields[name] }
    }

    subscript(name: String) -> Json { fields[name]! }

    var fields: [String: Json] { if case let .object(value) = self { value } else { fatalError("no object") } }
    var items: [Json] { if case let .array(value) = self { value } else { fatalError("no array") } }
    var text: String { if case let .string(value) = self { value } else { fatalError("no text") } }
    var isTrue: Bool { if case .flag(true) = self { true } else { false } }
    var integer: Int { if case let .whole(value) = self { value } else { fatalError("no whole number") } }
    var number: Double { if case let .real(value) = self { value } else { Double(integer) } }
    var label: String { if case let .string(value) = self { value } else { String(integer) } }
    var scan: [String: Double] { fields.mapValues(\.number) }
    var bytes: Data { Data(items.map { UInt8($0.integer) }) }
    var place: Place { (items[0].number, items[1].number) }
    var area: Area { (self["south_west"].place, self["north_east"].place, self["km_per_hour"].integer) }
    var scheme: Scheme { ["ckks": .ckks, "bfv": .bfv, "bgv": .bgv][text]! }
    var triples: Triples { ["authenticated": .authenticated, "dealer": .dealer, "ot": .ot, "card": .card][text]! }

    var unhexed: Data {
        let digits = text.map { UInt8($0.hexDigitValue!) }
        return Data(stride(from: 0, to: digits.count, by: 2).map { digits[$0] << 4 | digits[$0 + 1] })
    }

    var timeOfDay: DateComponents {
        let parts = text.split(separator: ":").map { Int($0) }
        return DateComponents(hour: parts[0], minute: parts[1])
    }

    func noon(in zone: TimeZone) -> Date {
        let (parts, calendar) = (text.split(separator: "-").map { Int($0) }, Calendar(identifier: .gregorian))
        return DateComponents(calendar: calendar, timeZone: zone, year: parts[0], month: parts[1], day: parts[2], hour: 12).date!
    }

    var event: Event {
        let (start, end) = (Date(timeIntervalSince1970: self["start"].number), Date(timeIntervalSince1970: self["end"].number))
        return (DateInterval(start: start, end: end), self[optional: "place"]?.place)
    }

    var leg: Leg {
        Leg(
            provider: self[optional: "provider"]?.text ?? "", plan: self[optional: "plan"]?.text, from: self[optional: "from"]?.text,
            to: self[optional: "to"]?.text, minutes: self[optional: "minutes"]?.number, km: self[optional: "km"]?.number,
            depart: self[optional: "depart"].map { try! Date($0.text, strategy: .iso8601) }, route: self[optional: "route"]?.text,
            riderCategory: self[optional: "rider_category"]?.text, fareMedia: self[optional: "fare_media"]?.text,
            code: self[optional: "code"]?.text, passengers: self[optional: "passengers"]?.integer,
            vehicleType: self[optional: "vehicle_type"]?.text, mode: self[optional: "mode"].map { ["walk": .walk, "bicycle": .bicycle, "car": .car][$0.text]! }
        )
    }
}

extension Data {
    var hex: String { map { String($0 >> 4, radix: 16) + String($0 & 15, radix: 16) }.joined() }
}

private func snakeCase(_ name: String) -> String { name.map { $0.isUppercase ? "_\($0.lowercased())" : "\($0)" }.joined() }
