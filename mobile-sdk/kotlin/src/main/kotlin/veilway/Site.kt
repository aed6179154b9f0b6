package veilway

/** A rectangle in the survey's frame. [left] and [right] are values of x, the others of y. */
public data class Bounds(val left: Double, val bottom: Double, val right: Double, val top: Double)

/** What x and y are measured in. */
public enum class Units { METRES, DEGREES }

/** One floor of one building, with the labels that its fixes have. */
public data class Floor(val floor: String?, val building: String?, val bounds: Bounds)

/**
 * What an app needs to lay a venue out.
 *
 * @property units Null from a platform of release 1.
 */
public data class Site(val units: Units?, val bounds: Bounds, val floors: List<Floor>)

/** A picture of a floor, whose edges lie at [bounds]. */
public class Plan(
    public val floor: String?,
    public val building: String?,
    public val bounds: Bounds,
    public val mediaType: String,
    public val picture: ByteArray,
)

internal fun veilway.bridge.Site.lift() =
    Site(units?.lift(), bounds.lift(), floors.map { Floor(it.floor, it.building, it.bounds.lift()) })

internal fun veilway.bridge.Plan.lift() = Plan(floor, building, bounds.lift(), mediaType, picture)

private fun veilway.bridge.Bounds.lift() = Bounds(left, bottom, right, top)

private fun veilway.bridge.Units.lift() = Units.valueOf(name)
