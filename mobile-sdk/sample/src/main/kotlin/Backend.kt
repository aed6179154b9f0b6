package sample

import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.withContext
import okhttp3.MediaType.Companion.toMediaType
import okhttp3.OkHttpClient
import okhttp3.Request
import okhttp3.RequestBody.Companion.toRequestBody
import java.io.IOException

/** Stands in for the app's backend. A real app never holds an operator key. */
class Backend(private val url: String, private val key: String) {
    private val http = OkHttpClient()

    suspend fun token(device: String): String = ask("tokens", "token", """{"device": "$device"}""")

    suspend fun grant(action: String): String =
        ask("face/grants", "grant", """{"user": "traveller", "device": "traveller", "action": "$action"}""")

    private suspend fun ask(route: String, field: String, json: String) = withContext(Dispatchers.IO) {
        val request = Request.Builder().url(
            "$url/v1/$route",
        ).header("Authorization", "Bearer $key").post(json.toRequestBody("application/json".toMediaType()))
        val reply = http.newCall(request.build()).execute().use { it.body!!.string() }
        Regex(""""$field":\s*"([^"]+)"""").find(reply)?.groupValues?.get(1) ?: throw IOException(reply)
    }
}
