package veilway

/**
 * An area that the operator has named. The device finds it, so it proves no presence.
 *
 * @property properties Those of its GeoJSON feature: strings as they are, and other values as JSON.
 */
public data class Zone(val name: String, val properties: Map<String, String>)

/**
 * A position in the survey's own frame. In a survey by degrees, [x] is the longitude.
 *
 * Only the constructor's properties are compared, and kept by [copy].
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
) {
    /** The radius in metres that holds the truth 68% of the time, if import calibrated the venue. */
    public var accuracy: Double? = null
        internal set

    /** Null unless the survey is by degrees, or the floor has control points. */
    public var latitude: Double? = null
        internal set

    public var longitude: Double? = null
        internal set

    /** Those that hold the fix, smallest first. */
    public var zones: List<Zone> = emptyList()
        internal set

    /** From a tracker, the zones entered since its last fix. */
    public var entered: List<Zone> = emptyList()
        internal set

    /** From a tracker, the zones left since its last fix. */
    public var left: List<Zone> = emptyList()
        internal set
}

internal fun veilway.bridge.Fix.lift() = Fix(x, y, floor, building, neighbours, stocked).also { fix ->
    fix.accuracy = accuracy
    fix.latitude = latitude
    fix.longitude = longitude
    fix.zones = zones.map { it.lift() }
    fix.entered = entered.map { it.lift() }
    fix.left = left.map { it.lift() }
}

private fun veilway.bridge.Zone.lift() = Zone(name, properties)
