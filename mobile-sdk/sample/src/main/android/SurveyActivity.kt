package sample

import android.Manifest
import android.app.Activity
import android.content.Intent
import android.content.pm.PackageManager
import android.os.Build
import android.os.Bundle
import android.text.Editable
import android.text.TextWatcher
import android.view.View
import android.widget.Button
import android.widget.CheckBox
import android.widget.EditText
import android.widget.LinearLayout
import android.widget.LinearLayout.LayoutParams
import android.widget.TextView
import kotlinx.coroutines.Job
import kotlinx.coroutines.MainScope
import kotlinx.coroutines.cancel
import kotlinx.coroutines.ensureActive
import kotlinx.coroutines.flow.StateFlow
import kotlinx.coroutines.flow.catch
import kotlinx.coroutines.launch
import veilway.Plan

private const val SAVE_REQUEST = 1

/** Android 12's permission to scan for beacons is newer than the API that this compiles against. */
private val PERMISSIONS = listOfNotNull(
    Manifest.permission.ACCESS_FINE_LOCATION,
    Manifest.permission.ACCESS_COARSE_LOCATION,
    "android.permission.BLUETOOTH_SCAN".takeIf { Build.VERSION.SDK_INT >= 31 },
)

/** Records a survey. The surveyor marks each turn of a walk, by a tap on the plan or by typing x and y. */
open class SurveyActivity : Activity() {
    /** Android restores a view's contents after a rotation only if it has an id. */
    private enum class Input { FLOOR, BUILDING, X, Y, BEACONS }

    private val scope = MainScope()
    private var scanning: Job? = null
    private var plans = emptyList<Plan>()

    private val floorField by lazy { field(Input.FLOOR) }
    private val buildingField by lazy { field(Input.BUILDING) }
    private val xField by lazy { field(Input.X) }
    private val yField by lazy { field(Input.Y) }
    private val beaconsBox by lazy { CheckBox(this).apply { id = Input.BEACONS.ordinal + 1 } }
    private val planView by lazy { PlanView(this, ::mark) }

    /** A subclass gives `venue.plans()`, or for a venue's first survey, pictures from its assets. */
    open suspend fun loadPlans(): List<Plan> = emptyList()

    override fun onCreate(state: Bundle?) {
        super.onCreate(state)
        if (state == null) requestPermissions(PERMISSIONS.toTypedArray(), 0)
        setContentView(screen())
        scope.launch {
            runCatching { plans = loadPlans() }.also { ensureActive() }.onFailure { Recording.tell("${it.message}") }
            showPlan()
        }
    }

    override fun onResume() {
        super.onResume()
        scan()
    }

    override fun onPause() {
        scanning?.cancel()
        super.onPause()
    }

    override fun onDestroy() {
        scope.cancel()
        super.onDestroy()
    }

    override fun onActivityResult(request: Int, result: Int, data: Intent?) {
        val file = data?.data
        if (request == SAVE_REQUEST && result == RESULT_OK && file != null) {
            Recording.save(applicationContext.contentResolver, file)
        }
    }

    private fun scan() {
        scanning?.cancel()
        if (checkSelfPermission(Manifest.permission.ACCESS_FINE_LOCATION) != PackageManager.PERMISSION_GRANTED) {
            return Recording.tell("Scans need the permission for precise location.")
        }
        val scans = if (beaconsBox.isChecked) beaconScans() else wifiScans()
        scanning = scope.launch { scans.catch { Recording.tell("${it.message}") }.collect(Recording::add) }
    }

    private fun mark(x: Double, y: Double) = Recording.mark(x, y, floorField.value, buildingField.value)

    private fun markTyped() {
        val (x, y) = listOf(xField, yField).map { it.value?.toDoubleOrNull() }
        if (x != null && y != null) mark(x, y) else Recording.tell("Type x and y as numbers, or tap the plan.")
    }

    private fun showPlan() {
        planView.plan = plans.find { it.floor == floorField.value && it.building == buildingField.value }
    }

    private fun pickFile() {
        val intent = Intent(Intent.ACTION_CREATE_DOCUMENT).addCategory(Intent.CATEGORY_OPENABLE)
        startActivityForResult(intent.setType("text/csv").putExtra(Intent.EXTRA_TITLE, "survey.csv"), SAVE_REQUEST)
    }

    private fun screen() = LinearLayout(this).apply {
        orientation = LinearLayout.VERTICAL
        keepScreenOn = true
        fitsSystemWindows = true
        beaconsBox.text = "Beacons, not Wi-Fi"
        beaconsBox.setOnClickListener { scan() }
        floorField.onChange(::showPlan)
        buildingField.onChange(::showPlan)
        addView(row(floorField, buildingField, beaconsBox))
        addView(planView, LayoutParams(LayoutParams.MATCH_PARENT, 0, 1f))
        addView(row(xField, yField, button("Mark", ::markTyped)))
        addView(row(button("End walk", Recording::endWalk), button("Save", ::pickFile)))
        addView(label(Recording.counts))
        addView(label(Recording.notice))
    }

    private fun row(vararg views: View) = LinearLayout(this).apply {
        views.forEach { addView(it, LayoutParams(0, LayoutParams.WRAP_CONTENT, 1f)) }
    }

    private fun field(input: Input) = EditText(this).apply {
        id = input.ordinal + 1
        hint = input.name.lowercase()
        setSingleLine()
    }

    private fun button(name: String, action: () -> Unit) = Button(this).apply {
        text = name
        setOnClickListener { action() }
    }

    private fun label(texts: StateFlow<String>) = TextView(this).apply { scope.launch { texts.collect { text = it } } }
}

private val EditText.value: String? get() = text.toString().trim().ifEmpty { null }

private fun EditText.onChange(action: () -> Unit) = addTextChangedListener(
    object : TextWatcher {
        override fun beforeTextChanged(text: CharSequence, start: Int, count: Int, after: Int) = Unit

        override fun onTextChanged(text: CharSequence, start: Int, before: Int, count: Int) = Unit

        override fun afterTextChanged(text: Editable) = action()
    },
)
