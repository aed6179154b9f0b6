//! One feature's cryptography alone, in CPU seconds of both sides, as JSON for `make bench`.

mod face;
mod face_by_ot;
mod locate;
mod session;
mod tiled;

use cpu_time::ProcessTime;
use veilway_protocols::Result;

type Figures = Vec<(&'static str, f64)>;

/// The median over `runs`.
fn seconds(runs: usize, mut work: impl FnMut()) -> f64 {
    let mut times = Vec::from_iter((0..runs).map(|_| {
        let start = ProcessTime::now();
        work();
        start.elapsed().as_secs_f64()
    }));
    times.sort_by(f64::total_cmp);
    times[runs / 2]
}

fn main() -> Result<()> {
    let (numbers, lattice) = (
        veilway_bignum::Backend::active().name(),
        veilway_rlwe::Backend::active().name(),
    );
    let figures = match std::env::args().nth(1).as_deref() {
        Some("locate") => locate::run()?,
        Some("locate-platform") => locate::platform_alone()?,
        Some("tiled") => tiled::run()?,
        Some("face") => face::run()?,
        Some("face-by-ot") => face_by_ot::run()?,
        Some("session") => session::run()?,
        _ => panic!("name a feature"),
    };
    print!(r#"{{"back_end": "{numbers}", "lattice_back_end": "{lattice}""#);
    for (name, value) in figures {
        print!(r#", "{name}": {value:e}"#);
    }
    println!("}}");
    Ok(())
}
