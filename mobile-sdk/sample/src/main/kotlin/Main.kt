package sample

import kotlinx.coroutines.async
import kotlinx.coroutines.runBlocking
import veilway.Client
import veilway.Event
import java.io.File
import java.time.LocalDate

/** Three lines of input stand in for a phone's sensors: two embeddings of a face, and a scan. */
fun main() = runBlocking {
    val (enrolled, seen) = List(2) { readln().split(' ').map(String::toFloat).toFloatArray() }
    val scan = readln().split(' ').associate { it.substringBefore('=') to it.substringAfter('=').toDouble() }
    val url = System.getenv("VEILWAY_URL")
    val backend = Backend(url, System.getenv("VEILWAY_KEY"))
    val (client, friend) = listOf("traveller", "friend").map { Client(url, { backend.token(it) }, File("state/$it")) }
    val traveller = Traveller(client)

    val face = client.face("traveller", grant = backend::grant)
    face.enrol(enrolled)
    println(traveller.logIn(face, seen))
    println(traveller.priceTrip())
    println(traveller.locate(scan))

    val today = LocalDate.now(ZONE)
    fun busy(from: Int, until: Int) =
        listOf(from, until).map { today.atTime(it, 0).atZone(ZONE).toInstant() }.chunked(2) { Event(it[0], it[1]) }
    val session = traveller.invite(today)
    val theirs = async { friend.invitation(session.link).freeSlots(busy(11, 17)) }
    println(traveller.meet(session, busy(8, 12)))
    theirs.join()
}
