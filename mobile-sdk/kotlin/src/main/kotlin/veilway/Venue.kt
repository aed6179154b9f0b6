package veilway

import veilway.bridge.Call
import veilway.bridge.Value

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
public class Venue internal constructor(private val driver: Driver, private val name: String) {
    /** Finds where [scan], which maps BSSIDs or beacon ids to dBm, was taken. */
    public suspend fun locate(scan: Map<String, Number>): Fix = with(
        driver.run(
            Call.Locate(
                name,
                scan.mapValues {
                    it.value.toDouble()
                },
            ),
        ) as Value.Fix,
    ) { Fix(x, y, floor, building, neighbours, stocked) }

    /**
     * Tops the stock up to [fixes], each good for one small round trip, and returns its size.
     *
     * This takes seconds. A smaller [batch] than 43 ends sooner, and costs more for each fix.
     */
    public suspend fun prepare(fixes: Int, batch: Int? = null, progress: Progress? = null): Int =
        (driver.run(Call.Prepare(name, fixes.toLong(), batch?.toLong()), progress) as Value.Number).number.toInt()

    /** The fixes in stock, as far as the device knows. */
    public suspend fun stock(): Int = (driver.run(Call.Stock(name)) as Value.Number).number.toInt()
}
