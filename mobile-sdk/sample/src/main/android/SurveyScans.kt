package sample

import android.bluetooth.BluetoothManager
import android.bluetooth.le.ScanCallback
import android.bluetooth.le.ScanSettings
import android.content.BroadcastReceiver
import android.content.Context
import android.content.Intent
import android.content.IntentFilter
import android.net.wifi.WifiManager
import android.os.SystemClock
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.channelFlow
import kotlinx.coroutines.flow.flow
import veilway.android.toScan
import java.nio.ByteBuffer
import java.util.UUID
import java.util.concurrent.ConcurrentLinkedQueue
import kotlin.time.Duration.Companion.seconds
import android.bluetooth.le.ScanResult as BeaconResult

private val PERIOD = 2.seconds
private const val APPLE = 0x004C
private const val IBEACON_PREFIX: Short = 0x0215
private const val IBEACON_BYTES = 23

/** [at] is on the clock of [secondsSinceBoot]. */
class TimedScan(val levels: Map<String, Number>, val at: Double)

/** The clock that Android stamps its scans with. */
fun secondsSinceBoot(): Double = SystemClock.elapsedRealtimeNanos() / 1e9

/** Android gives four scans in two minutes, unless Wi-Fi scan throttling is off in the developer options. */
fun Context.wifiScans(): Flow<TimedScan> = channelFlow {
    val wifi = applicationContext.getSystemService(WifiManager::class.java)
    val receiver = object : BroadcastReceiver() {
        private var newest = secondsSinceBoot()

        override fun onReceive(context: Context, intent: Intent) {
            // Android also lists what it heard in earlier scans, and so in other places.
            val fresh = wifi.scanResults.filter { it.timestamp / 1e6 > newest }
            if (fresh.isNotEmpty()) newest = fresh.maxOf { it.timestamp / 1e6 }
            trySend(TimedScan(fresh.toScan(), newest))
        }
    }
    registerReceiver(receiver, IntentFilter(WifiManager.SCAN_RESULTS_AVAILABLE_ACTION))
    try {
        while (true) {
            wifi.startScan()
            delay(PERIOD)
        }
    } finally {
        unregisterReceiver(receiver)
    }
}

/** Each iBeacon's mean level over a period. */
fun Context.beaconScans(): Flow<TimedScan> = flow {
    val scanner = getSystemService(BluetoothManager::class.java)?.adapter?.bluetoothLeScanner
    checkNotNull(scanner) { "Turn Bluetooth on." }
    val heard = ConcurrentLinkedQueue<BeaconResult>()
    val callback = object : ScanCallback() {
        override fun onScanResult(type: Int, result: BeaconResult) {
            heard.add(result)
        }
    }
    scanner.startScan(null, ScanSettings.Builder().setScanMode(ScanSettings.SCAN_MODE_LOW_LATENCY).build(), callback)
    try {
        while (true) {
            val start = secondsSinceBoot()
            delay(PERIOD)
            val results = generateSequence { heard.poll() }.toList()
            emit(TimedScan(results.toScan(::iBeaconId), (start + secondsSinceBoot()) / 2))
        }
    } finally {
        scanner.stopScan(callback)
    }
}

/** UUID, major and minor, as the Swift SDK names a beacon, so that one survey serves Android and iOS. */
fun iBeaconId(result: BeaconResult): String? {
    val frame = ByteBuffer.wrap(result.scanRecord?.getManufacturerSpecificData(APPLE) ?: return null)
    if (frame.remaining() < IBEACON_BYTES || frame.getShort() != IBEACON_PREFIX) return null
    val uuid = UUID(frame.getLong(), frame.getLong())
    val (major, minor) = List(2) { frame.getShort().toUShort() }
    return "$uuid:$major:$minor"
}
