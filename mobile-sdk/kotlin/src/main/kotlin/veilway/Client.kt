package veilway

import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.withContext
import okhttp3.OkHttpClient
import veilway.bridge.Ask
import veilway.bridge.Call
import veilway.bridge.Device
import veilway.bridge.Value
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
 *
 * @param stateDir Where keys and stock are kept. Never restore it from a backup, or copy it.
 * @param stateKey Gives 32 secret bytes that seal the state. By default a key is kept beside it.
 * @param patience How long each request is retried.
 * @param http A client with your own TLS or proxy settings.
 */
public class Client(
    url: String,
    token: TokenProvider,
    stateDir: File,
    stateKey: (() -> ByteArray)? = null,
    patience: Duration = 30.seconds,
    http: OkHttpClient = OkHttpClient(),
) {
    private val driver =
        Driver(url, token, http) { Device(stateDir.absolutePath, stateKey?.invoke(), patience.inWholeMilliseconds) }

    /** The operator's venue called [name]. Nothing is sent until it is used. */
    public fun venue(name: String): Venue = Venue(driver, name)

    /**
     * The face of [user], the app's id for a person, which the platform stores.
     *
     * @param model The operator's calibration for the model that the embeddings come from.
     * @param grant Given `enrol`, `unlock` or `delete`, gets a grant for it from the app's backend.
     */
    public fun face(
        user: String,
        model: String = "default",
        grant: (suspend (action: String) -> String)? = null,
    ): Face = Face(driver, user, model, grant)

    public suspend fun venues(): List<String> = (driver.run(Call.Browse) as Value.Offered).venues

    public suspend fun providers(): List<Provider> = (driver.run(Call.Browse) as Value.Offered).providers.map {
        Provider(it.id, it.name)
    }

    public suspend fun catalogue(provider: String): Catalogue =
        (driver.run(Call.Describe(provider)) as Value.Described).catalogue.lift()

    /** Trusts [provider] only with this hexadecimal [signingKey], or one that follows from it by rotation. */
    public suspend fun pinProvider(provider: String, signingKey: String) {
        driver.run(Call.PinProvider(provider, signingKey))
    }

    /** Prices a trip. [bundle] is one of its providers, to ask for a discount on the whole price. */
    public suspend fun quote(
        legs: List<Leg>,
        scheme: Scheme = Scheme.CKKS,
        flow: QuoteFlow = QuoteFlow.PLATFORM,
        bundle: String? = null,
    ): Quote = compare(listOf(legs), scheme, flow, bundle).single()

    /** As [quote], for up to 16 itineraries in one request. */
    public suspend fun compare(
        itineraries: List<List<Leg>>,
        scheme: Scheme = Scheme.CKKS,
        flow: QuoteFlow = QuoteFlow.PLATFORM,
        bundle: String? = null,
    ): List<Quote> {
        val call = Call.Compare(
            itineraries.map {
                it.map(Leg::lower)
            },
            scheme.lowered,
            flow == QuoteFlow.PROVIDERS,
            bundle,
        )
        return (driver.run(call) as Value.Priced).quotes.map { it.lift() }
    }

    /** Has provider [billing] record the price for [account], once for each [reference]. */
    public suspend fun invoice(
        legs: List<Leg>,
        billing: String,
        account: String,
        reference: String,
        scheme: Scheme = Scheme.CKKS,
    ): Receipt = (
        driver.run(
            Call.Invoice(legs.map(Leg::lower), billing, account, reference, scheme.lowered),
        ) as Value.Billed
        ).receipt.lift()

    /** Tells the operator one sum: each provider's private rate times the usage given for it. */
    public suspend fun report(measure: String, usage: Map<String, Long>, scheme: Scheme = Scheme.CKKS) {
        driver.run(Call.Report(measure, usage, scheme.lowered))
    }

    /** Asks for the common free slots, or with an [area], for the one with the least travel. */
    public suspend fun inviteMeet(
        firstDay: LocalDate,
        lastDay: LocalDate,
        zone: ZoneId = ZoneId.systemDefault(),
        hours: Pair<LocalTime, LocalTime> = LocalTime.of(8, 0) to LocalTime.of(22, 0),
        minutes: Int = 15,
        area: Area? = null,
        triples: Triples = Triples.AUTHENTICATED,
    ): Session =
        invite(Ask.Meet(zone.id, minutes.toLong(), days(firstDay, lastDay, zone, hours), area?.lower()), triples)

    /** Asks for the common numbers. Each side could test [limit] guesses: 4,096, or 1,024 by circuit. */
    public suspend fun inviteContacts(
        byCircuit: Boolean = false,
        limit: Int? = null,
        triples: Triples = Triples.AUTHENTICATED,
    ): Session = invite(Ask.Contacts(byCircuit, limit?.toLong()), triples)

    /** Asks for the scalar product of two vectors, whose [largest] entry is 1 or 255. */
    public suspend fun inviteMatch(length: Int, largest: Int = 1): Session =
        invite(Ask.Match(length.toLong(), largest.toLong()), Triples.AUTHENTICATED)

    /** Reads an invitation as its guest. Nothing is sent. */
    public suspend fun invitation(link: String): Session =
        withContext(Dispatchers.IO) { Session(driver, bridged { driver.device.invitation(link) }) }

    /** The scalar product with a provider's vector called [name]. Bytes count as unsigned. */
    public suspend fun match(provider: String, name: String, vector: ByteArray, largest: Int = 1): Long =
        (driver.run(Call.Match(provider, name, vector, largest.toLong())) as Value.Number).number

    public suspend fun traffic(): Traffic {
        val counts = withContext(Dispatchers.IO) { bridged { driver.device.traffic() } }
        return Traffic(counts.roundTrips.toLong(), counts.bytesSent.toLong(), counts.bytesReceived.toLong())
    }

    private suspend fun invite(ask: Ask, triples: Triples) =
        Session(driver, (driver.run(Call.Invite(ask, enumValueOf(triples.name))) as Value.Invited).invitation)
}
