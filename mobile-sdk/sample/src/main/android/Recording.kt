package sample

import android.content.ContentResolver
import android.net.Uri
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.flow.MutableStateFlow
import kotlinx.coroutines.flow.StateFlow
import kotlinx.coroutines.launch
import veilway.Recorder

/** The survey so far. It lives as long as the process, so a rotation loses neither it nor a save under way. */
object Recording {
    private val recorder = Recorder()

    /** One job at a time keeps scans, marks and the ends of walks in order. */
    private val scope = CoroutineScope(Dispatchers.IO.limitedParallelism(1))
    private val latestCounts = MutableStateFlow("No scans yet.")
    private val latestNotice = MutableStateFlow("Mark where you stand, walk straight, and mark again.")

    private var totals = "Nothing is marked yet."
    private var scansSinceTotals = 0

    val counts: StateFlow<String> = latestCounts

    /** How the surveyor's last action went. */
    val notice: StateFlow<String> = latestNotice

    fun add(scan: TimedScan) = change {
        recorder.add(scan.levels, scan.at)
        latestCounts.value = "$totals Scans since: ${++scansSinceTotals}."
    }

    fun mark(x: Double, y: Double, floor: String?, building: String?) {
        val at = secondsSinceBoot()
        change {
            recorder.mark(x, y, floor, building, at)
            tell("Marked %.2f, %.2f.".format(x, y))
            count()
        }
    }

    fun endWalk() = change {
        recorder.endWalk()
        tell("The walk has ended. The next mark starts another.")
    }

    fun save(resolver: ContentResolver, file: Uri) = change {
        val survey = recorder.survey()
        val stream = checkNotNull(resolver.openOutputStream(file, "wt")) { "The file cannot be written." }
        stream.writer().use { it.write(survey.table) }
        tell("Saved ${survey.scans} scans.")
    }

    fun tell(message: String) {
        latestNotice.value = message
    }

    /** This writes the whole table, which is too much work for each scan. */
    private fun count() {
        val survey = recorder.survey()
        totals = "${survey.scans} placed, ${survey.unplaced} unplaced, ${survey.repeated} repeated."
        scansSinceTotals = 0
        latestCounts.value = totals
    }

    private fun change(work: () -> Unit) {
        scope.launch { runCatching(work).onFailure { tell("${it.message}") } }
    }
}
