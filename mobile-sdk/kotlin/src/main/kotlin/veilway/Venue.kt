package veilway

/** Told the fixes done and wanted, off the main thread. */
public typealias Progress = (done: Int, total: Int) -> Unit

/** One of the operator's venues. */
public class Venue internal constructor(
    private val driver: Driver,
    private val name: String,
    private val coverTraffic: Boolean?,
) {
    /** Finds where [scan], which maps BSSIDs or beacon ids to dBm, was taken. */
    public suspend fun locate(scan: Map<String, Number>): Fix {
        val levels = scan.levels()
        return driver.run { locate(name, levels, coverTraffic)::result }.lift()
    }

    /** A new tracker, for one walk. Nothing is sent until it is used. */
    public fun track(): Tracker = Tracker(driver, name, coverTraffic)

    /** The venue's floors, bounds and units. */
    public suspend fun site(): Site = driver.run { site(name)::result }.lift()

    /**
     * The plan of each floor that has one. They are kept on disk.
     *
     * All come in one request, so that the platform does not learn the device's floor.
     */
    public suspend fun plans(): List<Plan> = driver.run { plans(name)::result }.map { it.lift() }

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

internal fun Map<String, Number>.levels() = mapValues { it.value.toDouble() }
