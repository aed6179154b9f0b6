package sample

import android.Manifest
import android.app.Activity
import android.net.wifi.WifiManager
import android.os.Bundle
import android.widget.Button
import android.widget.LinearLayout
import android.widget.TextView
import kotlinx.coroutines.MainScope
import kotlinx.coroutines.cancel
import kotlinx.coroutines.ensureActive
import kotlinx.coroutines.launch
import veilway.Client
import veilway.Face
import veilway.android.readEvents
import veilway.android.toScan
import java.time.LocalDate

/** A button for each call. A subclass brings the app's client, and its camera. */
abstract class DayActivity : Activity() {
    private val scope = MainScope()

    abstract val client: Client
    abstract val face: Face

    abstract suspend fun photographFace(): FloatArray

    override fun onCreate(state: Bundle?) {
        super.onCreate(state)
        requestPermissions(
            arrayOf(
                Manifest.permission.ACCESS_FINE_LOCATION,
                Manifest.permission.ACCESS_COARSE_LOCATION,
                Manifest.permission.READ_CALENDAR,
            ),
            0,
        )
        val traveller = Traveller(client)
        val result = TextView(this).apply { setTextIsSelectable(true) }
        val screen = LinearLayout(this).apply { orientation = LinearLayout.VERTICAL }

        fun button(label: String, call: suspend () -> String) {
            val button = Button(this).apply { text = label }
            button.setOnClickListener {
                scope.launch { result.text = runCatching { call() }.also { ensureActive() }.getOrElse { it.message } }
            }
            screen.addView(button)
        }

        button("Log in") { traveller.logIn(face, photographFace()) }
        button("Price the trip") { traveller.priceTrip() }
        button("Where am I?") { traveller.locate(getSystemService(WifiManager::class.java).scanResults.toScan()) }
        button("Meet a friend") {
            val session = traveller.invite(LocalDate.now(ZONE))
            result.text = "Send your friend this: ${session.link}"
            traveller.meet(session, readEvents(session.terms))
        }
        setContentView(screen.apply { addView(result) })
    }

    override fun onDestroy() {
        scope.cancel()
        super.onDestroy()
    }
}
