package veilway

import veilway.bridge.Call
import veilway.bridge.Input
import veilway.bridge.Invitation
import veilway.bridge.Value
import java.time.DateTimeException
import java.time.Instant
import java.time.ZoneId
import java.time.ZoneOffset
import java.time.ZonedDateTime
import kotlin.time.Duration
import kotlin.time.Duration.Companion.minutes

/** Sends a smartcard a command, and gives its reply. */
public typealias Card = suspend (command: ByteArray) -> ByteArray

/** Where a circuit's triples come from. Only the first catches a device that cheats. */
public enum class Triples { AUTHENTICATED, DEALER, OT, CARD }

/**
 * What an invitation asks. Only the properties of its own kind are set.
 *
 * @property kind `meet`, `contacts` or `match`, or a kind that this SDK cannot run.
 * @property triples Null where there is no circuit. A peer could then give a wrong result unnoticed.
 * @property limit The most numbers that either side may give, or a vector's length.
 */
public data class Terms(
    val kind: String,
    val triples: Triples?,
    val slots: List<ZonedDateTime>,
    val minutes: Int?,
    val area: Area?,
    val limit: Int?,
    val byCircuit: Boolean,
    val largest: Int?,
)

/** An invitation. Each side calls the function of its kind once. For a guest, that is the consent. */
public class Session internal constructor(private val driver: Driver, private val invitation: Invitation) {
    private val asked = bridged { invitation.terms() }
    private val zone =
        try {
            asked.zone?.let(ZoneId::of) ?: ZoneOffset.UTC
        } catch (_: DateTimeException) {
            throw VeilwayException.InvalidInput("the invitation's time zone is unknown")
        }

    /** For the guest alone, as a QR code for instance. It is good for 30 minutes, and once. */
    public val link: String = asked.link

    public val terms: Terms =
        with(asked) {
            Terms(
                kind,
                triples?.let {
                    Triples.valueOf(it.name)
                },
                slots.map(::time),
                minutes,
                area?.lift(),
                limit,
                byCircuit,
                largest,
            )
        }

    /** How long to wait for the other side to start. */
    public var wait: Duration = 10.minutes

    /** For a host whose triples are from a smartcard. */
    public var card: Card? = null

    /** For a guest: whether to accept triples with which the host could cheat. */
    public var allowSemiHonest: Boolean = false

    /** For a guest: the public keys of the smartcards that may deal. */
    public var trustedCards: List<ByteArray> = emptyList()

    /** The starts of the slots that both have free. */
    public suspend fun freeSlots(events: List<Event>): List<ZonedDateTime> {
        if (terms.area != null) throw VeilwayException.InvalidInput("the invitation is for the nearest meeting")
        return (run(Input.Meet(events.map(Event::lower), null)) as Value.Times).seconds.map(::time)
    }

    /** The slot with the least travel, if the two can reach each other in any. */
    public suspend fun nearestMeeting(events: List<Event>, home: Place): Meeting? {
        if (terms.area == null) throw VeilwayException.InvalidInput("the invitation is not for the nearest meeting")
        val found = run(Input.Meet(events.map(Event::lower), home.lower())) as? Value.Meeting
        return found?.let { Meeting(time(it.start), it.hostNearNext, it.guestNearNext) }
    }

    /** Those of these E.164 numbers that the other side has too. */
    public suspend fun commonNumbers(numbers: List<String>): List<String> =
        (run(Input.Contacts(numbers)) as Value.Texts).texts

    /** The scalar product with the other side's vector. Bytes count as unsigned. */
    public suspend fun product(vector: ByteArray): Long = (run(Input.Match(vector)) as Value.Number).number

    private suspend fun run(input: Input) =
        driver.run(Call.Run(invitation, input, wait.inWholeMilliseconds, allowSemiHonest, trustedCards), card = card)

    private fun time(seconds: Long) = Instant.ofEpochSecond(seconds).atZone(zone)
}
