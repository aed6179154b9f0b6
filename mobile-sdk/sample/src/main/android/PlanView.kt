package sample

import android.content.Context
import android.graphics.BitmapFactory
import android.graphics.Matrix
import android.view.GestureDetector
import android.view.MotionEvent
import android.widget.ImageView
import veilway.Plan

/** Shows a floor's plan, and tells [onTap] where it was tapped, in the survey's frame. */
class PlanView(context: Context, private val onTap: (x: Double, y: Double) -> Unit) : ImageView(context) {
    var plan: Plan? = null
        set(value) {
            if (value === field) return
            field = value
            setImageBitmap(value?.picture?.let { BitmapFactory.decodeByteArray(it, 0, it.size) })
        }

    private val gestures = GestureDetector(
        context,
        object : GestureDetector.SimpleOnGestureListener() {
            override fun onDown(event: MotionEvent) = true

            override fun onSingleTapUp(event: MotionEvent): Boolean {
                tap(event)
                return true
            }
        },
    )

    override fun onTouchEvent(event: MotionEvent) = gestures.onTouchEvent(event)

    private fun tap(event: MotionEvent) {
        val bounds = plan?.bounds ?: return
        val pixel = floatArrayOf(event.x, event.y)
        Matrix().also(imageMatrix::invert).mapPoints(pixel)
        val across = pixel[0] / drawable.intrinsicWidth
        val down = pixel[1] / drawable.intrinsicHeight
        if (across in 0f..1f && down in 0f..1f) {
            onTap(bounds.left + across * (bounds.right - bounds.left), bounds.top + down * (bounds.bottom - bounds.top))
        }
    }
}
