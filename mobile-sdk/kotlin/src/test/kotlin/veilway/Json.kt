package veilway

import com.google.gson.FieldNamingPolicy
import com.google.gson.Gson
import com.google.gson.GsonBuilder
import com.google.gson.JsonDeserializer
import com.google.gson.JsonElement
import com.google.gson.JsonObject
import com.google.gson.JsonSerializer
import java.math.BigDecimal
import java.time.Instant
import java.time.OffsetDateTime
import java.time.ZonedDateTime

/** Reads and writes the SDK's values as the conformance suite has them. */
val GSON: Gson = GsonBuilder()
    .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES)
    .serializeNulls()
    .writing<BigDecimal> { "$it" }
    .writing<ZonedDateTime> { it.toEpochSecond() }
    .writing<Triples> { it.name.lowercase() }
    .writing<Units> { it.name.lowercase() }
    .writing<ByteArray> { it.toHexString() }
    .writing<Place> { listOf(it.latitude, it.longitude) }
    .registerTypeAdapter(OffsetDateTime::class.java, JsonDeserializer { it, _, _ -> OffsetDateTime.parse(it.asString) })
    .registerTypeAdapter(Mode::class.java, JsonDeserializer { it, _, _ -> Mode.valueOf(it.asString.uppercase()) })
    .create()

private inline fun <reified T> GsonBuilder.writing(crossinline plain: (T) -> Any) =
    registerTypeAdapter(T::class.java, JsonSerializer<T> { value, _, context -> context.serialize(plain(value)) })

fun JsonObject.text(name: String): String = get(name).asString

fun JsonObject.optional(name: String): JsonElement? = get(name)?.takeUnless { it.isJsonNull }

fun <T> JsonObject.list(name: String, read: (JsonElement) -> T): List<T> = get(name).asJsonArray.map(read)

inline fun <reified T : Enum<T>> JsonObject.choice(name: String): T = enumValueOf(text(name).uppercase())

fun scan(given: JsonElement) = given.asJsonObject.asMap().mapValues { it.value.asDouble }

fun legs(given: JsonElement) = given.asJsonArray.map { GSON.fromJson(it, Leg::class.java) }

fun vector(given: JsonObject) = given.list("vector") { it.asInt.toByte() }.toByteArray()

fun place(given: JsonElement) = with(given.asJsonArray) { Place(get(0).asDouble, get(1).asDouble) }

fun area(given: JsonElement) =
    with(given.asJsonObject) { Area(place(get("south_west")), place(get("north_east")), get("km_per_hour").asInt) }

fun event(given: JsonElement) = with(given.asJsonObject) {
    val (start, end) = listOf("start", "end").map { Instant.ofEpochSecond(get(it).asLong) }
    Event(start, end, optional("place")?.let(::place))
}
