package veilway

import com.sun.management.OperatingSystemMXBean
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitAll
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withTimeoutOrNull
import okhttp3.Interceptor
import okhttp3.OkHttpClient
import okio.Buffer
import java.io.File
import java.lang.management.ManagementFactory
import java.time.Instant
import java.time.LocalDate
import java.time.ZoneId
import java.util.concurrent.ConcurrentLinkedQueue
import java.util.concurrent.atomic.AtomicInteger
import kotlin.time.Duration.Companion.seconds

/** A device that takes a call on each line, for the tests and benchmarks in Python to drive. */
class Puppet(url: String, private val directory: File, tokens: List<String>, isWatched: Boolean) {
    private val tokens = ConcurrentLinkedQueue(tokens)
    private val fuse = AtomicInteger(-1)
    private val http = OkHttpClient.Builder().apply { if (isWatched) addInterceptor(::watch) }.build()
    private val client = Client(url, { this.tokens.remove() }, directory, patience = 300.seconds, http = http)
    private lateinit var session: Session

    suspend fun call(name: String, words: List<String>): Any? = when (name) {
        "die-at" -> fuse.set(words[0].toInt())

        "venues" -> client.venues()

        "stock" -> client.venue(words[0]).stock()

        "prepare" -> buildList {
            add(client.venue(words[0]).prepare(words[1].toInt(), words[2].toInt()) { done, _ -> add(done) })
        }

        "locate" -> coroutineScope {
            words.drop(1).map { async(Dispatchers.Default) { locate(words[0], it) } }.awaitAll()
        }

        "time" -> time(client.venue(words[0]), words.drop(1).map(::scan))

        "enrol" -> client.face("user") { words[1] }.enrol(numbers(words[0]).toFloatArray())

        "verify" -> client.face("user").verify(numbers(words[0]).toFloatArray(), "nonce").assertion

        "unlock" -> client.face("user") { words[0] }.unlock()

        "delete" -> client.face("user") { words[0] }.delete()

        "catalogue" -> client.providers().map {
            listOf(it.name, it.currency, client.catalogue(it.name).plans.keys.toList())
        }

        "quote" -> with(client.quote(legs(words[2]), enumValueOf(words[0]), enumValueOf(words[1]))) {
            listOf("$total", currency, seconds, metres)
        }

        "bundle" -> client.quote(legs(words[0]), bundle = words[1]).bundleApplied

        "pin" -> client.pinProvider(words[0], words[1])

        "invoice" -> "${client.invoice(legs(words[0]), words[1], "account", "trip-1").total}"

        "report" -> client.report("co2", mapOf(words[0] to words[1].toLong()))

        "match" -> client.match(words[0], words[1], bytes(words[2]), 255)

        "invite-meet" -> LocalDate.parse(words[0]).let {
            keep(
                client.inviteMeet(
                    it,
                    it,
                    ZoneId.of(words[1]),
                    minutes = 60,
                    area = AREA.takeIf {
                        words.size >
                            2
                    },
                ),
            )
        }

        "invite-contacts" -> keep(client.inviteContacts(limit = 16))

        "accept" -> client.invitation(words[0]).also(::keep).terms.kind

        "free" -> session.freeSlots(events(words)).map { it.toEpochSecond() }

        "nearest" -> session.nearestMeeting(events(words), AREA.southWest)?.start?.toEpochSecond()

        "common" -> session.commonNumbers(normalise(words, "US").numbers)

        "product" -> session.product(bytes(words[0]))

        "give-up" -> withTimeoutOrNull(1.seconds) { session.commonNumbers(words) }

        else -> error("no such call")
    }

    /** Notes each stocked fix's entry before it is sent, and dies before or after a request. */
    private fun watch(chain: Interceptor.Chain): okhttp3.Response {
        fun mayDie() = if (fuse.decrementAndGet() == 0) Runtime.getRuntime().halt(9) else Unit
        if (chain.request().url.encodedPath.endsWith("/locate/release")) {
            val entry = Buffer().also { chain.request().body!!.writeTo(it) }.readByteString().substring(18, 34)
            File(directory, "released").appendText("${entry.hex()}\n")
        }
        mayDie()
        return chain.proceed(chain.request()).also { mayDie() }
    }

    private suspend fun locate(venue: String, scan: String) = with(client.venue(venue).locate(scan(scan))) {
        listOf(x, y, floor?.toInt(), building, neighbours, stocked)
    }

    /** The process's CPU seconds for each fix, and the fixes' neighbours. */
    private suspend fun time(venue: Venue, scans: List<Map<String, Number>>): List<Any> {
        val system = ManagementFactory.getOperatingSystemMXBean() as OperatingSystemMXBean
        val before = system.processCpuTime
        val found = scans.map { venue.locate(it).neighbours }
        return listOf((system.processCpuTime - before) / 1e9 / scans.size, found)
    }

    private fun keep(invited: Session) = invited.link.also { session = invited }

    private fun scan(text: String) = text.split(',').associate {
        it.substringBefore('=') to
            it.substringAfter('=').toDouble()
    }

    private fun numbers(text: String) = text.split(',').map(String::toFloat)

    private fun bytes(text: String) = numbers(text).map { it.toInt().toByte() }.toByteArray()

    private fun legs(text: String) = scan(text).map { (provider, minutes) ->
        Leg(provider, plan = "ride", minutes = minutes, km = 2.0)
    }

    private fun events(words: List<String>) = words.map {
        Instant.ofEpochSecond(it.toLong())
    }.chunked(2) { Event(it[0], it[1]) }

    private companion object {
        val AREA = Area(Place(48.1, 16.2), Place(48.3, 16.5))
    }
}

private fun json(value: Any?): String = when (value) {
    is List<*> -> value.joinToString(",", "[", "]", transform = ::json)
    is String -> "\"$value\""
    Unit -> "null"
    else -> "$value"
}

fun main(arguments: Array<String>) = runBlocking {
    val puppet = Puppet(arguments[0], File(arguments[1]), arguments.drop(3), arguments[2] == "watched")
    for (words in generateSequence(::readlnOrNull).map { it.split('\t') }) {
        try {
            println(json(puppet.call(words[0], words.drop(1))))
        } catch (error: VeilwayException) {
            println("{\"error\": \"${error.javaClass.simpleName}\"}")
        }
    }
}
