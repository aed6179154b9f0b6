package veilway

import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.conflate
import kotlinx.coroutines.flow.mapNotNull

/** Follows one device through a venue. Get one from [Venue.track]. */
public class Tracker internal constructor(private val driver: Driver, venue: String, coverTraffic: Boolean?) {
    private val native by lazy { driver.device.track(venue, coverTraffic) }

    /**
     * As [Venue.locate], but steadied by the scans before, and with zones entered and left.
     *
     * Unless `coverTraffic` is true, a scan that equals the last is not sent, and the platform can tell.
     *
     * @param at When [scan] was taken, in seconds on any one clock, and not before the last scan. By default, now.
     */
    public suspend fun update(scan: Map<String, Number>, at: Double? = null): Fix {
        val levels = scan.levels()
        return driver.run { update(native, levels, at)::result }.lift()
    }

    /**
     * The fixes of [scans]. Of those that come while a fix is under way, only the newest is used.
     *
     * It passes over a scan that hears nothing, or gets no usable answer, and throws any other error.
     */
    public fun follow(scans: Flow<Map<String, Number>>): Flow<Fix> = scans.conflate().mapNotNull { scan ->
        val levels = scan.levels()
        driver.run { updateOrSkip(native, levels)::result }?.lift()
    }
}
