package sample

import veilway.Client
import veilway.Event
import veilway.Face
import veilway.Leg
import veilway.Session
import java.time.LocalDate
import java.time.ZoneId

val ZONE: ZoneId = ZoneId.of("Europe/Vienna")

/** The calls of a traveller's day, which the program and the Android screen both make. */
class Traveller(private val client: Client) {
    suspend fun logIn(face: Face, embedding: FloatArray): String =
        if (face.verify(embedding).accepted) "Logged in." else "That is not your face."

    suspend fun priceTrip(): String {
        val quote = client.quote(
            listOf(Leg("bikes", plan = "ride", minutes = 11.5), Leg("rail", plan = "ride", minutes = 20.0)),
        )
        return "The trip costs ${quote.total} ${quote.currency}."
    }

    suspend fun locate(scan: Map<String, Number>): String {
        val fix = client.venue("station").locate(scan)
        return "You are at ${fix.x.toInt()}, ${fix.y.toInt()}, on floor ${fix.floor}."
    }

    suspend fun invite(day: LocalDate): Session = client.inviteMeet(day, day, ZONE)

    suspend fun meet(session: Session, events: List<Event>): String =
        session.freeSlots(events).firstOrNull()?.let { "You are both free at ${it.toLocalTime()}." }
            ?: "You have no free time in common."
}
