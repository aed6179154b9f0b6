"""The ROC curve of a calibration, by OT. That of JL-CF differs only by rounding."""

from pathlib import Path

from veilway_platform.face.embeddings.calibration import Calibrated

from veilway_cli.plots import new_axes


def draw(path: Path, calibrated: Calibrated) -> None:
    rates = calibrated.rates["ot"]
    accepts, true_accepts = rates.false_accepts, 100 * (1 - rates.false_rejects)
    least, threshold = 1 / rates.other_pairs, calibrated.document.threshold
    with new_axes(path) as axes:
        axes.plot(accepts.clip(least), true_accepts, color="#0072b2", label="all pairs")
        chosen = max(accepts[threshold], least), true_accepts[threshold]
        axes.plot(*chosen, "o", color="#d55e00", label=f"threshold {threshold:,}")
        axes.set(
            xscale="log", xlabel="share of impostors accepted", ylabel="true logins accepted, %"
        )
        axes.set_ylim(min(true_accepts[accepts >= least].min(initial=100), 99) - 1, 100.2)
        axes.grid(color="#e0e0e0")
