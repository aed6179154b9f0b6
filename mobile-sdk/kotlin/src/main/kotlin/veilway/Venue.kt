package veilway

/** Told the fixes done and wanted, off the main thread. */
public typealias Progress = (done: Int, total: Int) -> Unit

/**
 * A position in the survey's own frame. In a survey by degrees, [x] is the longitude.
 *
 * @property neighbours The nearest reference points, as rows of the map, nearest first.
 * @property stocked Whether the fix came from stock.
 */
public data class Fix(
    val x: Double,
    val y: Double,
    val floor: String?,
    val building: String?,
    val neighbours: List<Int>,
    val stocked: Boolean,
)

/** One of the operator's venues. */
public class Venue internal constructor(
    private val driver: Driver,
    private val name: String,
    private val coverTraffic: Boolean?,
) {
    /** Finds where [scan], which maps BSSIDs or beacon ids to dBm, was taken. */
    public suspend fun locate(scan: Map<String, Number>): Fix {
        val levels = scan.mapValues { it.value.toDouble() }
        val fix = driver.run { locate(name, levels, coverTraffic)::result }
        return with(fix) { Fix(x, y, floor, building, neighbours, stocked) }
    }

    /**
     * Tops the stock up to [fixes], each good for one small round trip, and returns its size.
     *
     * This takes seconds. A smaller [batch] than 43 ends sooner, and costs more for each fix.
     */
    public suspend fun prepare(fixes: Int, batch: Int? = null, progress: Progress? = null): Int =
        driver.run(progress) { prepare(name, fixes.toLong(), (batch ?: defaults.batch).toLong())::result }

    /** The fixes in stock, as far as the device knows. */
    public suspend fun stock(): Int = driver.ask { stock(name) }
}
