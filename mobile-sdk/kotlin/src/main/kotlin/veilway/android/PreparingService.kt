package veilway.android

import android.app.job.JobInfo
import android.app.job.JobParameters
import android.app.job.JobScheduler
import android.app.job.JobService
import android.content.ComponentName
import android.content.Context
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.Job
import kotlinx.coroutines.ensureActive
import kotlinx.coroutines.launch
import java.util.concurrent.TimeUnit

/** Prepares stock while the phone is charging on an unmetered network. Subclass and [schedule] it. */
public abstract class PreparingService : JobService() {
    private var running: Job? = null

    /** Calls `Venue.prepare`. It is cancelled if the phone is unplugged, and what it made is kept. */
    protected abstract suspend fun prepare()

    final override fun onStartJob(parameters: JobParameters?): Boolean {
        running =
            CoroutineScope(Dispatchers.Default).launch {
                // A failure, the token provider's too, is tried again and must not end the app.
                val hasFailed = runCatching { prepare() }.isFailure
                ensureActive()
                jobFinished(parameters, hasFailed)
            }
        return true
    }

    final override fun onStopJob(parameters: JobParameters?): Boolean {
        running?.cancel()
        return true
    }

    public companion object {
        /** Has [service] run up to twice a day. Call it at each start of the app. */
        public fun schedule(context: Context, service: Class<out PreparingService>, jobId: Int = 0x7665696c) {
            val scheduler = context.getSystemService(JobScheduler::class.java)
            val job =
                JobInfo.Builder(jobId, ComponentName(context, service))
                    .setRequiresCharging(true)
                    .setRequiredNetworkType(JobInfo.NETWORK_TYPE_UNMETERED)
                    .setPeriodic(TimeUnit.HOURS.toMillis(12))
            // Scheduling again would stop a job that is running.
            if (scheduler.getPendingJob(jobId) == null) scheduler.schedule(job.build())
        }
    }
}
