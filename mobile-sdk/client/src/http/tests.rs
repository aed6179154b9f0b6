//! The retry policy, against scripted responses.

use super::*;
use crate::Operation;

type Outcome = std::result::Result<Response, String>;

fn respond(status: u16, code: &str, retry_after: Option<&str>) -> Outcome {
    Ok(Response {
        status,
        retry_after: retry_after.map(String::from),
        location: Some("https://elsewhere.invalid/v1/jobs/ab12".into()),
        body: format!(r#"{{"code": "{code}", "detail": "why"}}"#).into(),
    })
}

/// Runs one job against `script`, and returns its requests, its pauses and its result.
fn run(script: Vec<Outcome>) -> (Vec<Request>, Vec<Duration>, Result<Vec<u8>>) {
    let directory = tempfile::tempdir().unwrap();
    let client = Client::new(directory.path(), Some(&[0; 32]), Duration::from_secs(600)).unwrap();
    let mut operation = Operation::new(|host| async move {
        Platform { client, host }
            .job("/step".into(), vec![1, 2], Duration::ZERO)
            .await
    });
    let (mut script, mut outcome) = (script.into_iter(), None);
    let (mut requests, mut pauses) = (Vec::new(), Vec::new());
    loop {
        match operation.resume(outcome.take()) {
            Ok(Step::Send(request)) => {
                requests.push(request);
                outcome = Some(script.next().expect("a request too many"));
            }
            Ok(Step::Wait(pause)) => pauses.push(pause),
            Ok(Step::Progress { .. } | Step::Card(_)) => {}
            Ok(Step::Done(body)) => return (requests, pauses, Ok(body)),
            Err(error) => return (requests, pauses, Err(error)),
        }
    }
}

#[test]
fn a_retry_repeats_the_bytes_and_the_key_after_the_pause_asked_for() {
    let script = vec![
        Err("reset".into()),
        respond(503, "busy", Some("7")),
        respond(200, "", None),
    ];
    let (requests, pauses, result) = run(script);
    assert!(result.is_ok() && pauses[1] >= Duration::from_secs(7));
    for retry in &requests[1..] {
        assert_eq!(
            (&retry.body, &retry.headers),
            (&requests[0].body, &requests[0].headers)
        );
    }
}

#[test]
fn a_pending_job_is_polled_at_our_own_address_and_sent_again_if_lost() {
    let statuses = [(202, ""), (202, ""), (404, "unknown-job"), (200, "")];
    let (requests, _, result) = run(statuses
        .map(|(status, code)| respond(status, code, None))
        .into());
    let paths = Vec::from_iter(requests.iter().map(|request| request.path.as_str()));
    assert_eq!(paths, ["/step", "/v1/jobs/ab12", "/v1/jobs/ab12", "/step"]);
    assert!(result.is_ok());
}

#[test]
fn a_refused_token_is_renewed_once() {
    let (requests, _, result) = run(vec![respond(401, "", None), respond(401, "", None)]);
    assert_eq!(
        [requests[0].fresh_token, requests[1].fresh_token],
        [false, true]
    );
    assert!(matches!(result, Err(Error::Authentication(_))));
}

#[test]
fn lasting_refusals_are_not_retried() {
    let result = |status, code, pause| run(vec![respond(status, code, pause)]).2;
    let quota = result(429, "quota-exceeded", Some("60"));
    assert!(matches!(
        quota,
        Err(Error::Quota {
            retry_after: 60,
            ..
        })
    ));
    assert!(
        result(500, "job-crashed", None)
            .unwrap_err()
            .is_refusal("job-crashed")
    );
    let endless = result(503, "busy", Some("18446744073709551615"));
    assert!(matches!(endless, Err(Error::Unavailable(_))));
}
