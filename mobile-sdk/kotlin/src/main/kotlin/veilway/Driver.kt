package veilway

import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.delay
import kotlinx.coroutines.ensureActive
import kotlinx.coroutines.suspendCancellableCoroutine
import kotlinx.coroutines.sync.Mutex
import kotlinx.coroutines.sync.withLock
import kotlinx.coroutines.withContext
import okhttp3.HttpUrl.Companion.toHttpUrlOrNull
import okhttp3.OkHttpClient
import okhttp3.Request
import okhttp3.RequestBody.Companion.toRequestBody
import veilway.bridge.Call
import veilway.bridge.Device
import veilway.bridge.Outcome
import veilway.bridge.Step
import veilway.bridge.Value
import java.io.IOException
import java.util.concurrent.TimeUnit
import kotlin.coroutines.resume

/** Drives the Rust client's step machines with OkHttp. */
internal class Driver(url: String, private val tokens: TokenProvider, http: OkHttpClient, open: () -> Device) {
    private val base =
        url.toHttpUrlOrNull()?.toString()?.trimEnd('/')
            ?: throw VeilwayException.InvalidInput("the platform's URL must start with https:// or http://")

    // The gateway answers or defers every request well within the read timeout.
    private val http = http.newBuilder().readTimeout(30, TimeUnit.SECONDS).followRedirects(false).build()
    private val refreshing = Mutex()

    @Volatile private var token: String? = null

    /** Opening reads the disk, so it waits for the first call. */
    val device: Device by lazy { bridged(open) }

    suspend fun run(call: Call, progress: Progress? = null, card: Card? = null): Value = withContext(Dispatchers.IO) {
        bridged { device.start(call) }.use { operation ->
            var used: String? = null
            var outcome: Outcome? = null
            var value: Value? = null
            while (value == null) {
                ensureActive()
                val step = bridged { operation.resume(outcome) }
                outcome = null
                when (step) {
                    is Step.Send -> {
                        used = token(refused = used.takeIf { step.freshToken })
                        outcome = send(step, used)
                    }

                    is Step.Card ->
                        outcome =
                            card?.let { Outcome.Reply(0u, null, null, it(step.command)) }
                                ?: Outcome.NoReply("set `card`")

                    is Step.Wait -> delay(step.milliseconds.toLong())

                    is Step.Progress -> progress?.invoke(step.done.toInt(), step.total.toInt())

                    is Step.Done -> value = step.value
                }
            }
            value
        }
    }

    /** Calls that were refused together share one new token. */
    private suspend fun token(refused: String?): String {
        fun usable() = token.takeIf { it != refused }
        return usable() ?: refreshing.withLock { usable() ?: tokens.token().trim().also { token = it } }
    }

    // Blocking this thread saves two changes of thread for each request.
    private suspend fun send(step: Step.Send, token: String): Outcome {
        if (token.isEmpty() || token.any { it !in ' '..'~' }) {
            throw VeilwayException.InvalidInput("the token is empty or is not one line of text")
        }
        val request = Request.Builder().url(base + step.path).header("Authorization", "Bearer $token")
        step.headers.forEach { (name, value) -> request.header(name, value) }
        val call = http.newCall(
            request.method(
                step.method,
                step.body.toRequestBody().takeIf {
                    step.method == "POST"
                },
            ).build(),
        )
        return suspendCancellableCoroutine { continuation ->
            continuation.invokeOnCancellation { call.cancel() }
            val outcome =
                try {
                    call.execute().use {
                        Outcome.Reply(
                            it.code.toUShort(),
                            it.header("Retry-After"),
                            it.header("Location"),
                            it.body!!.bytes(),
                        )
                    }
                } catch (error: IOException) {
                    Outcome.NoReply(error.toString())
                }
            continuation.resume(outcome)
        }
    }
}
