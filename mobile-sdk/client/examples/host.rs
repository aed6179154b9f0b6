//! The least host of the client, against which the benchmarks weigh the Kotlin SDK.
//!
//! `host URL STATE_DIR TOKEN` reads scans as JSON, locates each in the venue `hall`, and prints the
//! CPU seconds for each fix, with their neighbours. The first scan only warms up.

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use cpu_time::ProcessTime;
use veilway_client::{Client, Response, Step};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, url, directory, token] = &Vec::from_iter(std::env::args())[..] else {
        return Err("give a URL, a state directory and a token".into());
    };
    let scans: Vec<Vec<(String, f64)>> = serde_json::from_reader(std::io::stdin().lock())?;
    let venue = Client::new(Path::new(directory), None, Duration::from_secs(30))?.venue("hall")?;
    let agent = ureq::agent();
    let (mut start, mut found) = (None, Vec::new());
    for scan in scans {
        let (mut operation, mut outcome) = (venue.locate(scan), None);
        found.push(loop {
            let request = match operation.resume(outcome)? {
                Step::Send(request) => request,
                Step::Done(located) if located.stocked => break located.fix.neighbours,
                _ => return Err("a fix did not come straight from stock".into()),
            };
            let mut post = agent
                .post(format!("{url}{}", request.path))
                .header("Authorization", format!("Bearer {token}"));
            for (name, value) in request.headers {
                post = post.header(name, value);
            }
            let body = post.send(&request.body[..])?.body_mut().read_to_vec()?;
            outcome = Some(Ok(Response {
                status: 200,
                retry_after: None,
                location: None,
                body,
            }));
        });
        start.get_or_insert_with(ProcessTime::now);
    }
    let each = start.ok_or("give some scans")?.elapsed().as_secs_f64() / (found.len() - 1) as f64;
    println!("{}", serde_json::json!([each, found]));
    Ok(())
}
