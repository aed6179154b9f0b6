package veilway

/**
 * What a [Recorder] has collected.
 *
 * @property table CSV, for `veilway venue import`.
 * @property scans How many scans the table has.
 * @property unplaced How many were left out for not lying between two marks of one walk and floor.
 * @property repeated How many were left out for being empty, or equal to the scan before.
 */
public data class Survey(val table: String, val scans: Int, val unplaced: Int, val repeated: Int)

/**
 * Places a surveyor's scans between the places that they mark. It sends nothing.
 *
 * Each `at` is in seconds on any one clock, and is by default now. Threads may share a recorder.
 */
public class Recorder {
    private val native = veilway.bridge.Recorder()

    /** Records [scan], which maps BSSIDs or beacon ids to dBm. */
    public fun add(scan: Map<String, Number>, at: Double? = null): Unit = bridged { native.add(scan.levels(), at) }

    /** Records where the surveyor is. Walk straight, at an even pace, from mark to mark. */
    public fun mark(x: Double, y: Double, floor: String? = null, building: String? = null, at: Double? = null): Unit =
        bridged { native.mark(x, y, floor, building, at) }

    /** Ends the walk, so that no scan is placed between its last mark and the next. */
    public fun endWalk(): Unit = native.endWalk()

    /** Everything so far. Recording can go on. This writes the whole table, so call it off the main thread. */
    public fun survey(): Survey = with(bridged { native.survey() }) { Survey(table, scans, unplaced, repeated) }
}
