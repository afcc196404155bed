//! The run file and stored work: versions, size and damage.

use crate::support::*;
use glassloop::json;
use glassloop::protocol::Wire;
use glassloop::run::{Run, State};
use glassloop::saved::Record;

/// Written by the release that introduced version 1. Never edit these: add new samples beside them.
const RUN_1: &str = include_str!("../samples/version-1.run.json");
const WORK_1: &str = include_str!("../samples/version-1.work.json");

#[test]
fn a_version_1_run_opens_whole_and_goes_on() {
    let mut run = Run::from_file(RUN_1).unwrap();
    assert_eq!(run.state(), State::Answered);
    assert_eq!(results(&run), ["Seoul: -3.5 C", "Paris: 6.1 C"]);
    assert_eq!(run.to_file(), RUN_1);
    assert_eq!(Run::from_file(&format!("\u{feff}{}", RUN_1.replace('\n', "\r\n"))).unwrap().log(), run.log());
    run.say(0, "Thanks.").unwrap();
    assert_eq!(sent_calls("openai-chat", &request(&mut run)).len(), 2);
}

#[test]
fn version_1_work_opens_whole() {
    let record = Record::read(WORK_1).unwrap();
    assert_eq!((record.work.draft.as_str(), record.work.lab.tools.len(), record.turns), ("And in Lima?", 2, 2));
}

#[test]
fn newer_and_foreign_files_are_refused_with_the_reason() {
    let error = |text: &str| Run::from_file(text).err().unwrap();
    assert!(error(r#"{"format":"glassloop-run","version":2,"events":"new"}"#).contains("from a newer Glassloop"));
    assert_eq!(error("[1, 2]"), "This is not a Glassloop run file.");
    assert!(error(&RUN_1[..RUN_1.len() / 2]).starts_with("The run file is damaged"));
    assert!(
        error(r#"{"format":"glassloop-run","version":1,"events":[{"at":0,"event":"continue"}]}"#)
            .starts_with("Event 1 of the run is wrong")
    );
    assert!(Record::read(r#"{"version":2,"work":7}"#).unwrap_err().contains("newer Glassloop"));
}

#[test]
fn the_file_grows_in_line_with_the_conversation() {
    for protocol in PROTOCOLS {
        let size = |turns| {
            let mut run = begin_with(&settings("max_turns = 500", protocol));
            (0..turns).for_each(|_| drop(turn(&mut run, sum("1+1"))));
            run.to_file().len()
        };
        assert!(size(100) < size(10) * 10);
    }
}

#[test]
fn a_run_refuses_to_grow_past_what_can_be_opened() {
    let mut run = begin("max_turns = 500");
    while run.request(0).is_some() {
        run.reply(0, sum("1"), Wire { stream: "x".repeat(8_000_000), ..Wire::default() });
        run_tools(&mut run);
    }
    assert_eq!((run.state(), run.turns().count()), (State::Failed, 6));
    assert!(run.to_file().contains("A run file can be at most 50 MB."));
    let mut opened = Run::from_file(&run.to_file()).unwrap();
    assert!(opened.say(0, &"x".repeat(5_000_000)).unwrap_err().starts_with("A run file can be at most 50 MB."));
    assert_eq!(opened.say(0, "Short."), Ok(()));
}

#[test]
fn mangled_runs_never_panic_when_opened_or_continued() {
    let (mut random, mut opened) = (fastrand::Rng::with_seed(5), 0);
    for _ in 0..600 {
        let mut file = json::parse(RUN_1).unwrap();
        mangle_value(&mut random, &mut file["events"]);
        let Ok(mut run) = Run::from_file(&file.to_string()) else { continue };
        opened += 1;
        (0..run.rows().len()).for_each(|row| drop(run.request_body(row)));
        run.estimated_tokens();
        run.stop(0, "");
        run.say(0, "More.").unwrap();
        request(&mut run);
    }
    assert!(opened > 50);
}
