package veilway

import com.google.gson.JsonElement
import com.google.gson.JsonObject
import com.google.gson.JsonParser
import kotlinx.coroutines.TimeoutCancellationException
import kotlinx.coroutines.flow.toList
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withTimeout
import java.io.File
import java.time.LocalDate
import java.time.LocalTime
import java.time.ZoneId
import kotlin.time.Duration
import kotlin.time.Duration.Companion.seconds

/** What an app's callback throws. */
class App : Exception()

/** The Kotlin SDK's puppet: a device that makes the calls of the conformance suite, one on each line. */
class Puppet {
    private lateinit var device: Client
    private lateinit var session: Session
    private lateinit var probe: Probe
    private lateinit var tracker: Tracker
    private lateinit var recorder: Recorder
    private var burst: Burst? = null

    suspend fun call(name: String, given: JsonObject): Any? {
        val options = given["options"]?.asJsonObject
        if (name == "open") return open(given, options)
        val limited = given.optional("within")?.let { device.within(it.asDouble.seconds) } ?: device
        val client =
            when {
                given.has("without_post_quantum") -> limited.withoutPostQuantum()
                given.has("require_post_quantum") -> limited.requirePostQuantum()
                else -> limited
            }
        return when (name) {
            "venues" -> client.venues()

            "providers" -> client.providers()

            "catalogue" -> client.catalogue(given.text("provider"))

            "traffic" -> client.traffic()

            "provoke_bug" -> client.driver.run { provokeBug()::result }

            "locate" -> {
                val venue = client.venue(given.text("venue"), options?.get("cover_traffic")?.asBoolean)
                venue.locate(scan(given["scan"]))
            }

            "site" -> client.venue(given.text("venue")).site()

            "plans" -> client.venue(given.text("venue")).plans()

            "track" -> {
                tracker = client.venue(given.text("venue"), options?.get("cover_traffic")?.asBoolean).track()
                null
            }

            "update" -> tracker.update(scan(given["scan"]), given["at"]?.asDouble)

            "follow" -> {
                val scans = Burst(given.list("scans", ::scan), given.has("is_endless")).also { burst = it }.scans
                tracker.follow(scans).toList()
            }

            "recorder", "add", "mark", "end_walk", "survey" -> record(name, given)

            "stock" -> client.venue(given.text("venue")).stock()

            "prepare" -> client.venue(given.text("venue")).prepare(given["fixes"].asInt, options?.get("batch")?.asInt) {
                    done,
                    total,
                ->
                ask("progress", listOf(done, total))
            }

            "normalise" -> normalise(given.list("entries") { it.asString }, given.text("region"))

            "enrol", "verify", "unlock", "delete", "attestation_request", "enrol_attested" -> onFace(
                client,
                name,
                given,
            )

            "pin_provider", "quote", "compare", "compare_each", "compare_otp", "invoice", "report", "match" ->
                askProviders(client, name, given, options)

            "invite_meet", "invite_contacts", "invite_match", "invite_circuit", "invitation" -> {
                session = invite(client, name, given, options)
                GSON.toJsonTree(session.terms).asJsonObject.apply { addProperty("link", session.link) }
            }

            "die_at", "locate_at_once", "time" -> probe.call(client, name, given)

            else -> takePart(name, given)
        }
    }

    private fun open(given: JsonObject, options: JsonObject?) {
        val (url, directory) = given.text("url") to File(given.text("state_dir"))
        val token = TokenProvider {
            burst?.holdToken()
            answer("token")
        }
        burst = null
        probe = Probe(directory)
        device = when {
            given.has("is_watched") -> Client(url, token, directory, patience = 300.seconds, http = probe.http)

            options == null -> Client(url, token, directory)

            else -> {
                val key = options.optional("state_key")?.let { { it.asString.hexToByteArray() } }
                Client(url, token, directory, key, options["patience"].asDouble.seconds)
            }
        }
    }

    private fun record(name: String, given: JsonObject): Survey? {
        val at = given["at"]?.asDouble
        val (floor, building) = listOf("floor", "building").map { given[it]?.asString }
        when (name) {
            "recorder" -> recorder = Recorder()
            "add" -> recorder.add(scan(given["scan"]), at)
            "mark" -> recorder.mark(given["x"].asDouble, given["y"].asDouble, floor, building, at)
            "end_walk" -> recorder.endWalk()
            else -> return recorder.survey()
        }
        return null
    }

    private suspend fun onFace(client: Client, name: String, given: JsonObject): Any? {
        val grant: suspend (String) -> String = { answer("grant", it) }
        val granting = grant.takeIf { given["has_grant"]?.asBoolean != false }
        val user = given.text("user")
        val face =
            given["model"]?.let { client.face(user, it.asString, granting) } ?: client.face(user, grant = granting)
        fun embedding() = given.list("embedding") { it.asFloat }.toFloatArray()
        return when (name) {
            "enrol" -> face.enrol(embedding())

            "verify" -> with(face.verify(embedding(), given["nonce"]?.asString)) {
                mapOf("accepted" to accepted, "nonce" to nonce, "assertion" to assertion)
            }

            "unlock" -> face.unlock()

            "delete" -> face.delete()

            "attestation_request" -> face.attestationRequest().toHexString()

            else -> face.enrolAttested(given.text("attestation").hexToByteArray())
        }
    }

    private suspend fun askProviders(client: Client, name: String, given: JsonObject, options: JsonObject?): Any? {
        val bundle = options?.optional("bundle")?.asString
        return when (name) {
            "pin_provider" -> client.pinProvider(given.text("provider"), given.text("signing_key"))

            "quote" -> {
                val legs = legs(given["legs"])
                options?.let { client.quote(legs, it.choice("scheme"), it.choice("flow"), bundle) }
                    ?: client.quote(legs)
            }

            "compare" -> client.compare(given.list("itineraries", ::legs))

            "compare_each" -> outcomes(client.compareEach(given.list("itineraries", ::legs)))

            "compare_otp" -> {
                fun table(name: String) =
                    given["tables"].asJsonObject[name].asJsonObject.asMap().mapValues { it.value.asString }
                val read = readOtp("${given["response"]}", table("feeds"), table("agencies"), table("networks"))
                outcomes(client.compareEach(read))
            }

            "invoice" -> {
                val (billing, account, reference) = listOf("billing", "account", "reference").map(given::text)
                client.invoice(legs(given["legs"]), billing, account, reference)
            }

            "report" -> {
                val usage = given["usage"].asJsonObject.asMap().mapValues { it.value.asLong }
                client.report(given.text("measure"), usage)
            }

            else -> {
                val (provider, vectorName, vector) = Triple(given.text("provider"), given.text("name"), vector(given))
                options?.let { client.match(provider, vectorName, vector, it["largest"].asInt) }
                    ?: client.match(provider, vectorName, vector)
            }
        }
    }

    private suspend fun invite(client: Client, name: String, given: JsonObject, options: JsonObject?) = when (name) {
        "invite_meet" -> {
            val (first, last) = listOf("first_day", "last_day").map { LocalDate.parse(given.text(it)) }
            val zone = ZoneId.of(given.text("zone"))
            options?.let {
                val (from, until) = it.list("hours") { time -> LocalTime.parse(time.asString) }
                val area = it.optional("area")?.let(::area)
                client.inviteMeet(first, last, zone, from to until, it["minutes"].asInt, area, it.choice("triples"))
            } ?: client.inviteMeet(first, last, zone)
        }

        "invite_contacts" -> options?.let {
            client.inviteContacts(it["by_circuit"].asBoolean, it.optional("limit")?.asInt, it.choice("triples"))
        } ?: client.inviteContacts()

        "invite_match" -> options?.let { client.inviteMatch(given["length"].asInt, it["largest"].asInt) }
            ?: client.inviteMatch(given["length"].asInt)

        "invite_circuit" -> options?.let { client.inviteCircuit(given.text("circuit"), it.choice("triples")) }
            ?: client.inviteCircuit(given.text("circuit"))

        else -> client.invitation(given.text("link"))
    }

    private suspend fun takePart(name: String, given: JsonObject): Any? = when (name) {
        "choose" -> with(session) {
            given["wait"]?.let { wait = it.asDouble.seconds }
            given["allow_semi_honest"]?.let { allowSemiHonest = it.asBoolean }
            given["trusted_cards"]?.let { trustedCards = given.list("trusted_cards") { it.asString.hexToByteArray() } }
            given["has_card"]?.let { card = { answer("card", it.toHexString()).hexToByteArray() } }
            mapOf("wait" to wait.inWholeSeconds, "allow_semi_honest" to allowSemiHonest)
        }

        "free_slots" -> session.freeSlots(given.list("events", ::event))

        "nearest_meeting" -> session.nearestMeeting(given.list("events", ::event), place(given["home"]))

        "common_numbers" -> session.commonNumbers(given.list("numbers") { it.asString })

        "product" -> session.product(vector(given))

        "outputs" -> session.outputs(given.text("circuit"), given.list("values") { it.asBigInteger })

        else -> error("there is no call $name")
    }

    @Synchronized
    private fun ask(what: String, about: Any?): JsonElement? {
        println(GSON.toJson(mapOf("ask" to what, "about" to about)))
        return JsonParser.parseString(readln()).asJsonObject.optional("answer")
    }

    private fun answer(what: String, about: Any? = null) = ask(what, about)?.asString ?: throw App()
}

private fun describe(error: Exception) = buildMap {
    put("kind", if (error is TimeoutCancellationException) "Cancelled" else error.javaClass.simpleName)
    put("message", error.message)
    when (error) {
        is VeilwayException.Quota -> put("retry_after", error.retryAfter)
        is VeilwayException.TooSoon -> put("retry_after", error.retryAfter)
        is VeilwayException.Provider -> putAll(mapOf("provider" to error.provider, "code" to error.code))
    }
}

private fun outcomes(each: List<Result<Quote>>) = each.map { one -> one.getOrElse { describe(it as Exception) } }

fun main() = runBlocking {
    val puppet = Puppet()
    for (given in generateSequence(::readlnOrNull).map { JsonParser.parseString(it).asJsonObject }) {
        val limit = given["cancel_after"]?.asDouble?.seconds ?: Duration.INFINITE
        val outcome = try {
            "result" to withTimeout(limit) { puppet.call(given.text("call"), given) }.takeIf { it != Unit }
        } catch (error: Exception) {
            "error" to describe(error)
        }
        println(GSON.toJson(mapOf(outcome)))
    }
}
