package veilway

import okhttp3.OkHttpClient
import veilway.bridge.Bill
import veilway.bridge.Device
import veilway.bridge.FaceName
import veilway.bridge.Invitation
import veilway.bridge.Operation
import veilway.bridge.QuoteOptions
import java.io.File
import java.time.LocalDate
import java.time.LocalTime
import java.time.ZoneId
import kotlin.time.Duration
import kotlin.time.Duration.Companion.seconds

/** Gets a device token from the app's backend: for the first request, and whenever one is refused. */
public fun interface TokenProvider {
    public suspend fun token(): String
}

/** Totals over a client's requests, retries included. Bytes are those of the bodies. */
public data class Traffic(val roundTrips: Long, val bytesSent: Long, val bytesReceived: Long)

/**
 * A device. Keep one for the app's life, and call it from any thread. Each suspending call works
 * off the caller's thread, can be cancelled between its steps, and throws [VeilwayException].
 *
 * On Android, get one from `veilway.android.veilwayClient`.
 */
public class Client private constructor(internal val driver: Driver) {
    /**
     * @param stateDir Where keys and stock are kept. Never restore it from a backup, or copy it.
     * @param stateKey Gives 32 secret bytes that seal the state. By default a key is kept beside it.
     * @param patience How long a request may go without progress, over all its attempts.
     * @param http A client with your own TLS or proxy settings. The SDK sets the timeouts, and follows no redirect.
     */
    public constructor(
        url: String,
        token: TokenProvider,
        stateDir: File,
        stateKey: (() -> ByteArray)? = null,
        patience: Duration = defaults.patienceSeconds.seconds,
        http: OkHttpClient = OkHttpClient(),
    ) : this(
        Driver(token, Transport(url, http)) {
            Device(url, stateDir.absolutePath, stateKey?.invoke(), patience.inWholeMilliseconds)
        },
    )

    /**
     * The same device, on which a call that has taken [limit] throws [VeilwayException.Unavailable].
     * That holds for its venues, faces and sessions too.
     */
    public fun within(limit: Duration): Client = Client(driver.within(limit.inWholeMilliseconds))

    /**
     * The same device, which uses no ML-KEM, and so sets its link up in 430 KB less. A quantum computer could then
     * open its recorded traffic.
     */
    public fun withoutPostQuantum(): Client = Client(driver.withoutPostQuantum())

    /** The same device, which refuses a provider, a peer or a protocol that is not post-quantum, before it sends any input. */
    public fun requirePostQuantum(): Client = Client(driver.requirePostQuantum())

    /**
     * The operator's venue called [name]. Nothing is sent until it is used.
     *
     * @param coverTraffic Whether a scan that hears nothing sends what any other would, so that the platform cannot
     *   tell. By default it does if the venue has tiles.
     */
    @JvmOverloads
    public fun venue(name: String, coverTraffic: Boolean? = null): Venue = Venue(driver, name, coverTraffic)

    /**
     * The face of [user], the app's id for a person, which the platform stores.
     *
     * @param model The operator's calibration for the model that the embeddings come from.
     * @param grant Given `enrol`, `unlock` or `delete`, gets a grant for it from the app's backend.
     */
    public fun face(
        user: String,
        model: String = defaults.model,
        grant: (suspend (action: String) -> String)? = null,
    ): Face = Face(driver, FaceName(user, model), grant)

    public suspend fun venues(): List<String> = driver.run { venues()::result }

    public suspend fun providers(): List<Provider> =
        driver.run { providers()::result }.map { Provider(it.name, it.currency) }

    public suspend fun catalogue(provider: String): Catalogue = driver.run { catalogue(provider)::result }.lift()

    /** Trusts [provider] only with this hexadecimal [signingKey], or one that follows from it by rotation. */
    public suspend fun pinProvider(provider: String, signingKey: String): Unit =
        driver.run { pinProvider(provider, signingKey)::result }

    /** Prices a trip. [bundle] is one of its providers, to ask for a discount on the whole price. */
    public suspend fun quote(
        legs: List<Leg>,
        scheme: Scheme = defaults.scheme.lift(),
        flow: QuoteFlow = QuoteFlow.PLATFORM,
        bundle: String? = null,
    ): Quote = compare(listOf(legs), scheme, flow, bundle).single()

    /** As [quote], for up to 16 itineraries in one request. One that fails throws for all. */
    public suspend fun compare(
        itineraries: List<List<Leg>>,
        scheme: Scheme = defaults.scheme.lift(),
        flow: QuoteFlow = QuoteFlow.PLATFORM,
        bundle: String? = null,
    ): List<Quote> {
        val options = QuoteOptions(scheme.lower(), flow == QuoteFlow.PROVIDERS, bundle)
        return driver.run { compare(itineraries.lower(), options)::result }.map { it.lift() }
    }

    /**
     * For each of up to 64 itineraries, its quote or the exception that [quote] would throw.
     * It may take several requests, and throws only what concerns them all.
     */
    public suspend fun compareEach(
        itineraries: List<List<Leg>>,
        scheme: Scheme = defaults.scheme.lift(),
        flow: QuoteFlow = QuoteFlow.PLATFORM,
        bundle: String? = null,
    ): List<Result<Quote>> {
        val options = QuoteOptions(scheme.lower(), flow == QuoteFlow.PROVIDERS, bundle)
        return driver.run { compareEach(itineraries.lower(), options)::result }.map { it.lift() }
    }

    /** Has provider [billing] record the price for [account], once for each [reference]. */
    public suspend fun invoice(
        legs: List<Leg>,
        billing: String,
        account: String,
        reference: String,
        scheme: Scheme = defaults.scheme.lift(),
    ): Receipt {
        val bill = Bill(billing, account, reference)
        return driver.run { invoice(legs.map(Leg::lower), bill, scheme.lower())::result }.lift()
    }

    /** Tells the operator one sum: each provider's private rate times the usage given for it. */
    public suspend fun report(
        measure: String,
        usage: Map<String, Long>,
        scheme: Scheme = defaults.scheme.lift(),
    ): Unit = driver.run { report(measure, usage, scheme.lower())::result }

    /** Asks for the common free slots, or with an [area], for the one with the least travel. */
    public suspend fun inviteMeet(
        firstDay: LocalDate,
        lastDay: LocalDate,
        zone: ZoneId = ZoneId.systemDefault(),
        hours: Pair<LocalTime, LocalTime> = LocalTime.of(defaults.fromHour, 0) to LocalTime.of(defaults.untilHour, 0),
        minutes: Int = defaults.minutes,
        area: Area? = null,
        triples: Triples = defaults.triples.lift(),
    ): Session = invite {
        val days = days(firstDay, lastDay, zone, hours)
        inviteMeet(zone.id, days, minutes.toLong(), area?.lower(), triples.lower())::result
    }

    /** Asks for the common numbers. Each side could test [limit] guesses: 4,096, or 1,024 by circuit. */
    public suspend fun inviteContacts(
        byCircuit: Boolean = false,
        limit: Int? = null,
        triples: Triples = defaults.triples.lift(),
    ): Session = invite { inviteContacts(byCircuit, limit?.toLong(), triples.lower())::result }

    /** Asks for the scalar product of two vectors, whose [largest] entry is 1 or 255. */
    public suspend fun inviteMatch(length: Int, largest: Int = defaults.largest): Session =
        invite { inviteMatch(length.toLong(), largest.toLong())::result }

    /** Asks for the outputs of a Bristol Fashion [circuit], which the guest must also have. */
    public suspend fun inviteCircuit(circuit: String, triples: Triples = defaults.triples.lift()): Session =
        invite { inviteCircuit(circuit, triples.lower())::result }

    /** Reads an invitation as its guest. Nothing is sent. */
    public suspend fun invitation(link: String): Session = Session(driver, driver.ask { invitation(link) })

    /** The scalar product with a provider's vector called [name]. Bytes count as unsigned. */
    public suspend fun match(provider: String, name: String, vector: ByteArray, largest: Int = defaults.largest): Long =
        driver.run { matchProvider(provider, name, vector, largest.toLong())::result }

    public suspend fun traffic(): Traffic =
        with(driver.ask { traffic() }) { Traffic(roundTrips.toLong(), bytesSent.toLong(), bytesReceived.toLong()) }

    private suspend fun invite(start: Operation.() -> () -> Invitation) = Session(driver, driver.run(start = start))
}
