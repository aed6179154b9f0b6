package veilway.android

import android.app.job.JobInfo
import android.app.job.JobScheduler
import android.bluetooth.BluetoothAdapter
import android.content.ContentProvider
import android.content.ContentValues
import android.content.Context
import android.database.Cursor
import android.database.sqlite.SQLiteDatabase
import android.net.Uri
import android.net.wifi.ScanResult
import android.provider.CalendarContract
import android.provider.ContactsContract
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.runBlocking
import org.junit.Assert.assertArrayEquals
import org.junit.Assert.assertEquals
import org.junit.Assert.assertFalse
import org.junit.Assert.assertThrows
import org.junit.Assert.assertTrue
import org.junit.Test
import org.junit.runner.RunWith
import org.robolectric.Robolectric
import org.robolectric.RobolectricTestRunner
import org.robolectric.RuntimeEnvironment
import org.robolectric.annotation.Config
import org.robolectric.shadows.ShadowScanResult
import veilway.Event
import veilway.Numbers
import veilway.Place
import veilway.Terms
import veilway.VeilwayException
import java.io.File
import java.time.Instant
import java.time.ZoneId
import javax.crypto.spec.SecretKeySpec
import android.bluetooth.le.ScanResult as BeaconResult

@RunWith(RobolectricTestRunner::class)
@Config(sdk = [26], manifest = Config.NONE)
class AndroidTest {
    private val context: Context = RuntimeEnvironment.getApplication()

    /** Answers from the table `found`, with SQLite as the real providers do. */
    class Table : ContentProvider() {
        val database: SQLiteDatabase = SQLiteDatabase.create(null)

        override fun query(
            uri: Uri,
            columns: Array<String>?,
            where: String?,
            values: Array<String>?,
            order: String?,
        ): Cursor = database.query("found", columns, where, values, null, null, order)

        override fun onCreate() = true

        override fun getType(uri: Uri) = null

        override fun insert(uri: Uri, values: ContentValues?) = null

        override fun delete(uri: Uri, where: String?, values: Array<String>?) = 0

        override fun update(uri: Uri, row: ContentValues?, where: String?, values: Array<String>?) = 0
    }

    class Endless : PreparingService() {
        val started = CompletableDeferred<Unit>()
        val ended = CompletableDeferred<Unit>()

        override suspend fun prepare() {
            try {
                started.complete(Unit)
                awaitCancellation()
            } finally {
                ended.complete(Unit)
            }
        }
    }

    private fun provide(authority: String, columns: String, vararg rows: String) =
        with(Robolectric.setupContentProvider(Table::class.java, authority).database) {
            execSQL("CREATE TABLE found ($columns)")
            rows.forEach { execSQL("INSERT INTO found VALUES ($it)") }
        }

    @Test
    fun aScanKeepsEachAccessPointsLatestLevel() {
        fun heard(id: String, level: Int, time: Long): ScanResult =
            ShadowScanResult.newInstance("", id, "", level, 2412).apply {
                timestamp =
                    time
            }
        assertEquals(
            mapOf("a" to -50, "b" to -70),
            listOf(heard("a", -50, 9), heard("a", -60, 1), heard("b", -70, 5)).toScan(),
        )
    }

    @Test
    @Suppress("DEPRECATION")
    fun beaconsAreAveragedWithoutTheUnmeasured() {
        val device = BluetoothAdapter.getDefaultAdapter().getRemoteDevice("00:11:22:33:44:55")
        assertEquals(
            mapOf(device.address to -65.0),
            listOf(-60, -70, 127).map {
                BeaconResult(device, null, it, 0)
            }.toScan(),
        )
    }

    @Test
    fun onlyEventsThatTakeTimeAreRead() {
        val (zone, day) = ZoneId.of("Europe/Vienna") to Instant.parse("2026-05-04T00:00:00Z")
        val (start, end) = day.toEpochMilli() to day.plusSeconds(86_400).toEpochMilli()
        provide(
            CalendarContract.AUTHORITY,
            "begin, end, allDay, eventLocation, eventStatus, availability, selfAttendeeStatus, visible",
            "$start, ${start + 60_000}, 0, 'Opera', NULL, 0, 1, 1",
            "$start, $end, 1, NULL, 1, 0, 0, 1",
            "$start, $end, 0, 'cancelled', 2, 0, 0, 1",
            "$start, $end, 0, 'free', 1, 1, 0, 1",
            "$start, $end, 0, 'declined', 1, 0, 2, 1",
            "$start, $end, 0, 'hidden', 1, 0, 0, 0",
        )
        val terms = Terms("meet", null, listOf(day.atZone(zone)), 15, null, null, false, null)
        val (opera, midnight) = Place(48.2, 16.37) to day.minusSeconds(7_200)
        val events = runBlocking { context.readEvents(terms, zone) { opera } }
        assertEquals(
            listOf(Event(day, day.plusSeconds(60), opera), Event(midnight, midnight.plusSeconds(86_400))),
            events,
        )
    }

    @Test
    fun contactsAreNormalisedAndTheRestReported() {
        assertThrows(VeilwayException.State::class.java) { runBlocking { context.readNumbers("US") } }
        provide(
            ContactsContract.AUTHORITY,
            "data1",
            "'(212) 555-0100'",
            "'+1 212 555 0100,,42'",
            "'911'",
            "'+44 20 7946 0000'",
        )
        assertEquals(
            Numbers(listOf("+12125550100", "+442079460000"), listOf("911")),
            runBlocking {
                context.readNumbers("us")
            },
        )
    }

    @Test
    fun theStatesKeyIsStoredOnlyWrapped() {
        fun load(wrapper: Byte) =
            StateKey.load(context.noBackupFilesDir) { SecretKeySpec(ByteArray(32) { wrapper }, "AES") }
        val key = load(1)
        assertThrows(VeilwayException.State::class.java) { load(2) }
        assertArrayEquals(key, load(1))
        assertFalse(
            key.toHexString() in File(context.noBackupFilesDir, "veilway/wrapped-key").readBytes().toHexString(),
        )
    }

    @Test
    fun preparingWaitsForPowerAndWifi() {
        repeat(2) { PreparingService.schedule(context, Endless::class.java) }
        val job = context.getSystemService(JobScheduler::class.java).allPendingJobs.single()
        assertTrue(job.isRequireCharging && job.networkType == JobInfo.NETWORK_TYPE_UNMETERED)
    }

    @Test(timeout = 300_000)
    fun unpluggingCancelsPreparing() = runBlocking {
        val service = Robolectric.setupService(Endless::class.java)
        assertTrue(service.onStartJob(null))
        service.started.await()
        assertTrue(service.onStopJob(null))
        service.ended.await()
    }
}
