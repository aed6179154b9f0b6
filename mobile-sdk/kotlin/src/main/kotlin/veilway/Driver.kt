package veilway

import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.delay
import kotlinx.coroutines.ensureActive
import kotlinx.coroutines.withContext
import veilway.bridge.Device
import veilway.bridge.Operation
import veilway.bridge.Outcome
import veilway.bridge.Step
import veilway.bridge.clientDefaults

internal val defaults by lazy(::clientDefaults)

/** Drives the Rust client's step machines. */
internal class Driver(private val tokens: TokenProvider, private val transport: Transport, open: () -> Device) {
    /** Opening reads the disk, so it waits for the first call. */
    val device: Device by lazy(open)

    fun within(milliseconds: Long) = Driver(tokens, transport) { device.within(milliseconds) }

    fun withoutPostQuantum() = Driver(tokens, transport) { device.withoutPostQuantum() }

    fun requirePostQuantum() = Driver(tokens, transport) { device.requirePostQuantum() }

    /** For what takes no steps. */
    suspend fun <T> ask(question: Device.() -> T): T = withContext(Dispatchers.IO) { bridged { device.question() } }

    /** [start] starts a call, and gives what reads its result. */
    suspend fun <T> run(
        progress: Progress? = null,
        grant: (suspend (String) -> String)? = null,
        card: Card? = null,
        start: Operation.() -> () -> T,
    ): T = withContext(Dispatchers.IO) {
        val operation = bridged { device.operation() }
        try {
            val result = bridged { operation.start() }
            var outcome: Outcome? = null
            while (true) {
                ensureActive()
                outcome = when (val step = bridged { operation.resume(outcome) }) {
                    is Step.Send -> transport.send(step.request, operation)
                    is Step.Token -> Outcome.Text(tokens.token())
                    is Step.Grant -> grant?.let { Outcome.Text(it(step.action)) }
                    is Step.Card -> card?.let { Outcome.Bytes(it(step.command)) }
                    is Step.Wait -> null.also { delay(step.milliseconds.toLong()) }
                    is Step.Progress -> null.also { progress?.invoke(step.done, step.total) }
                    is Step.Done -> break
                }
            }
            bridged(result)
        } finally {
            operation.end()
            operation.close()
        }
    }
}
