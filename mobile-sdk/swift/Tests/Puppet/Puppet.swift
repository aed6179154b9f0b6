import Foundation
import Veilway

/// What an app's callback throws.
struct App: Error {}

/// The Swift SDK's puppet: a device that makes the calls of the conformance suite, one on each line.
@main
actor Puppet {
    private var device: Client!
    private var session: Session!
    private var tracker: Tracker!
    private var recorder: Recorder!
    private var burst: Burst?

    static func main() async {
        let puppet = Puppet()
        while let given = hear() {
            let call = Task { try await puppet.outcome(given["call"].text, given) }
            if let seconds = given[optional: "cancel_after"]?.number {
                try! await Task.sleep(for: .seconds(seconds))
                call.cancel()
            }
            switch await call.result {
            case let .success(result): say(["result": result])
            case let .failure(error): say(["error": describe(error)])
            }
        }
    }

    private func outcome(_ name: String, _ given: Json) async throws -> Json { Json(plain: try await call(name, given)) }

    private func call(_ name: String, _ given: Json) async throws -> Any {
        let options = given[optional: "options"]
        if name == "open" { return try open(given, options) }
        let limited: Client = try given[optional: "within"].map { try device.within(seconds: $0.number) } ?? device
        let strict = given[optional: "require_post_quantum"] == nil ? limited : limited.requirePostQuantum()
        let client = given[optional: "without_post_quantum"] == nil ? strict : strict.withoutPostQuantum()
        var venue: Venue { client.venue(given["venue"].text, coverTraffic: options?[optional: "cover_traffic"]?.isTrue) }
        switch name {
        case "venues": return try await client.venues()
        case "providers": return try await client.providers()
        case "catalogue": return try await client.catalogue(given["provider"].text)
        case "traffic": return client.traffic
        case "provoke_bug": return try await client.provokeBug()
        case "locate": return try await venue.locate(given["scan"].scan)
        case "site": return try await venue.site()
        case "plans": return try await venue.plans()
        case "track": return tracker = venue.track()
        case "update": return try await tracker.update(given["scan"].scan, at: given[optional: "at"]?.number)
        case "follow": return try await follow(Burst(given["scans"].items.map(\.scan), isEndless: given[optional: "is_endless"] != nil))
        case "recorder", "add", "mark", "end_walk", "survey": return try record(name, given)
        case "stock": return try await venue.stock()
        case "prepare":
            return try await venue.prepare(given["fixes"].integer, batch: options?["batch"].integer) {
                _ = try? ask("progress", [$0, $1])
            }
        case "normalise": return try normalise(given["entries"].items.map(\.text), region: given["region"].text)
        case "enrol", "verify", "unlock", "delete", "attestation_request", "enrol_attested":
            return try await onFace(client, name, given)
        case "pin_provider", "quote", "compare", "compare_each", "compare_otp", "invoice", "report", "match":
            return try await askProviders(client, name, given, options)
        case "invite_meet", "invite_contacts", "invite_match", "invite_circuit", "invitation":
            session = try await invite(client, name, given, options)
            return session.terms
        case "mean_levels": return meanLevels(given["readings"].items.map { ($0.items[0].text, $0.items[1].number) })
        case "calendar_period":
            let period = try session.terms.calendarPeriod()
            return [period.start, period.end]
        case "release_1": return try await release1(client, given["scan"].scan)
        default: return try await takePart(name, given)
        }
    }

    private func open(_ given: Json, _ options: Json?) throws {
        let (url, directory) = (URL(string: given["url"].text)!, URL(fileURLWithPath: given["state_dir"].text))
        let token: @Sendable () async throws -> String = {
            await self.burst?.holdToken()
            return try ask("token").text
        }
        burst = nil
        device = if let options {
            try Client(
                url: url, patienceSeconds: options["patience"].integer, stateDir: directory,
                stateKey: options[optional: "state_key"]?.unhexed, token: token
            )
        } else {
            try Client(url: url, stateDir: directory, token: token)
        }
    }

    private func follow(_ scans: Burst) async throws -> [Fix] {
        burst = scans
        var fixes = [Fix]()
        for try await fix in tracker.follow(AsyncStream { await scans.next() }) { fixes.append(fix) }
        return fixes
    }

    private func record(_ name: String, _ given: Json) throws -> Any {
        let at = given[optional: "at"]?.number
        switch name {
        case "recorder": return recorder = Recorder()
        case "add": return try recorder.add(given["scan"].scan, at: at)
        case "mark":
            let (floor, building) = (given[optional: "floor"]?.label, given[optional: "building"]?.label)
            return try recorder.mark(x: given["x"].number, y: given["y"].number, floor: floor, building: building, at: at)
        case "end_walk": return recorder.endWalk()
        default: return try recorder.survey()
        }
    }

    private func onFace(_ client: Client, _ name: String, _ given: Json) async throws -> Any {
        let asking: @Sendable (String) async throws -> String = { try ask("grant", $0).text }
        let (user, grant) = (given["user"].text, given[optional: "has_grant"]?.isTrue == false ? nil : asking)
        let face = given[optional: "model"].map { client.face(user: user, model: $0.text, grant: grant) }
            ?? client.face(user: user, grant: grant)
        var embedding: [Float] { given["embedding"].items.map { Float($0.number) } }
        switch name {
        case "enrol": return try await face.enrol(embedding)
        case "verify":
            let login = try await face.verify(embedding, nonce: given[optional: "nonce"]?.text)
            return (accepted: login.accepted, nonce: login.nonce, assertion: login.assertion)
        case "unlock": return try await face.unlock()
        case "delete": return try await face.delete()
        case "attestation_request": return try await face.attestationRequest()
        default: return try await face.enrolAttested(given["attestation"].unhexed)
        }
    }

    private func askProviders(_ client: Client, _ name: String, _ given: Json, _ options: Json?) async throws -> Any {
        var legs: [Leg] { given["legs"].items.map(\.leg) }
        switch name {
        case "pin_provider": return try await client.pinProvider(given["provider"].text, signingKey: given["signing_key"].text)
        case "quote":
            guard let options else { return try await client.quote(legs) }
            let flow: QuoteFlow = options["flow"].text == "providers" ? .providers : .platform
            return try await client.quote(legs, scheme: options["scheme"].scheme, flow: flow, bundle: options[optional: "bundle"]?.text)
        case "compare": return try await client.compare(given["itineraries"].items.map { $0.items.map(\.leg) })
        case "compare_each": return try await client.compareEach(given["itineraries"].items.map { $0.items.map(\.leg) }).map(quoteOrError)
        case "compare_otp":
            let (response, tables) = (try JSONEncoder().encode(given["response"]), given["tables"].fields.mapValues { $0.fields.mapValues(\.text) })
            let read = try readOtp(
                String(decoding: response, as: UTF8.self), feeds: tables["feeds"]!, agencies: tables["agencies"]!, networks: tables["networks"]!
            )
            return try await client.compareEach(read).map(quoteOrError)
        case "invoice":
            return try await client.invoice(
                legs, billing: given["billing"].text, account: given["account"].text, reference: given["reference"].text
            )
        case "report":
            return try await client.report(measure: given["measure"].text, usage: given["usage"].fields.mapValues { Int64($0.integer) })
        default:
            let (provider, name, vector) = (given["provider"].text, given["name"].text, given["vector"].bytes)
            guard let options else { return try await client.match(provider: provider, name: name, vector: vector) }
            return try await client.match(provider: provider, name: name, vector: vector, largest: options["largest"].integer)
        }
    }

    private func invite(_ client: Client, _ name: String, _ given: Json, _ options: Json?) async throws -> Session {
        switch name {
        case "invite_meet":
            let zone = TimeZone(identifier: given["zone"].text)!
            let (first, last) = (given["first_day"].noon(in: zone), given["last_day"].noon(in: zone))
            guard let options else { return try await client.inviteMeet(firstDay: first, lastDay: last, zone: zone) }
            let hours = options["hours"].items.map(\.timeOfDay)
            return try await client.inviteMeet(
                firstDay: first, lastDay: last, zone: zone, hours: (hours[0], hours[1]), minutes: options["minutes"].integer,
                area: options[optional: "area"]?.area, triples: options["triples"].triples
            )
        case "invite_contacts":
            guard let options else { return try await client.inviteContacts() }
            return try await client.inviteContacts(
                byCircuit: options["by_circuit"].isTrue, limit: options[optional: "limit"]?.integer, triples: options["triples"].triples
            )
        case "invite_match":
            guard let options else { return try await client.inviteMatch(length: given["length"].integer) }
            return try await client.inviteMatch(length: given["length"].integer, largest: options["largest"].integer)
        case "invite_circuit":
            guard let options else { return try await client.inviteCircuit(given["circuit"].text) }
            return try await client.inviteCircuit(given["circuit"].text, triples: options["triples"].triples)
        default: return try client.invitation(given["link"].text)
        }
    }

    private func takePart(_ name: String, _ given: Json) async throws -> Any {
        var events: [Event] { given["events"].items.map(\.event) }
        switch name {
        case "choose":
            session.waitSeconds = given[optional: "wait"]?.integer ?? session.waitSeconds
            session.allowSemiHonest = given[optional: "allow_semi_honest"]?.isTrue ?? session.allowSemiHonest
            session.trustedCards = given[optional: "trusted_cards"]?.items.map(\.unhexed) ?? []
            if given[optional: "has_card"] != nil { session.card = { @Sendable in try ask("card", $0).unhexed } }
            return (wait: session.waitSeconds, allowSemiHonest: session.allowSemiHonest)
        case "free_slots": return try await session.freeSlots(events)
        case "nearest_meeting": return try await session.nearestMeeting(events, home: given["home"].place) as Any
        case "common_numbers": return try await session.commonNumbers(given["numbers"].items.map(\.text))
        case "product": return try await session.product(given["vector"].bytes)
        case "outputs":
            let values = given["values"].items.map { value in Data((0..<8).map { UInt8(value.integer >> (8 * $0) & 255) }) }
            let outputs = try await session.outputs(circuit: given["circuit"].text, values: values)
            return outputs.map { $0.reversed().reduce(0) { $0 << 8 | Int($1) } }
        default: fatalError("there is no call \(name)")
        }
    }
}

private func describe(_ error: any Error) -> [String: Any] {
    guard let error = error as? VeilwayError else { return ["kind": error is CancellationError ? "Cancelled" : "\(type(of: error))"] }
    let name = "\(error.cause)".prefix { $0 != "(" }
    var fields: [String: Any] = ["kind": name.prefix(1).uppercased() + name.dropFirst(), "message": error.message]
    switch error.cause {
    case let .quota(seconds), let .tooSoon(seconds): fields["retry_after"] = seconds
    case let .provider(provider, code): fields.merge(["provider": provider, "code": code]) { $1 }
    case let .providerKey(provider): fields["provider"] = provider
    default: break
    }
    return fields
}

private func quoteOrError(_ one: Result<Quote, VeilwayError>) -> Any {
    do { return try one.get() } catch { return describe(error) }
}

private func ask(_ what: String, _ about: Any = ()) throws -> Json {
    say(["ask": what, "about": about])
    guard let answer = hear()?[optional: "answer"] else { throw App() }
    return answer
}

private func hear() -> Json? { readLine().map { try! JSONDecoder().decode(Json.self, from: Data($0.utf8)) } }

private func say(_ message: [String: Any]) {
    FileHandle.standardOutput.write(try! JSONEncoder().encode(Json(plain: message)) + Data("\n".utf8))
}
