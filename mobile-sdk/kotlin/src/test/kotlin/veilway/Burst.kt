package veilway

import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.flow.flow

/** Scans to follow. All but the first come while the first one's fix waits for its token. */
class Burst(given: List<Map<String, Double>>, isEndless: Boolean) {
    private val asked = CompletableDeferred<Unit>()
    private val sent = CompletableDeferred<Unit>()

    val scans = flow {
        for ((index, scan) in given.withIndex()) {
            if (index == 1) asked.await()
            emit(scan)
        }
        sent.complete(Unit)
        if (isEndless) awaitCancellation()
    }

    suspend fun holdToken() {
        asked.complete(Unit)
        sent.await()
    }
}
