//! What is kept of a person's work, whose it is, and what never replaces it.

use crate::support::*;
use glassloop::json::Json;
use glassloop::lab::Lab;
use glassloop::lesson::edits::Edits;
use glassloop::lesson::submission::{Attempt, Submission};
use glassloop::lesson::{Lesson, completeness, recording, student};
use glassloop::protocol::Wire;
use glassloop::run::{Author, Origin, Run, Source, State};
use glassloop::saved::{Embed, Frame, Record};
use glassloop::tools::toolset::Found;
use glassloop::tools::{Fault, Runs, ToolResult, ToolSpec};
use glassloop::words::fingerprint;
use glassloop::work::{CallDraft, Work};
use serde_json::json;
use std::sync::Arc;

/// The embeds of a page, which is given as each frame's name. Another site's frame is "-".
fn embeds(page: &[&str]) -> Vec<Embed> {
    let embed = |(position, name): (usize, &&str)| {
        let twins_before = page[..position].iter().filter(|other| *other == name).count() as u32;
        let twins = page.iter().filter(|other| *other == name).count() as u32;
        let frame = Frame { position: position as u32, frames: page.len() as u32, twins, twins_before };
        Embed { name: name.to_string(), frame: Some(frame) }
    };
    page.iter().enumerate().filter(|(_, name)| **name != "-").map(embed).collect()
}

fn record_of(embed: &Embed) -> Record {
    Record { work: Work { embed: embed.name.clone(), ..Work::default() }, frame: embed.frame, ..Record::default() }
}

#[test]
fn each_embed_owns_its_own_work_and_no_other_after_frames_are_added() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..200 {
        let mut page: Vec<&str> = (0..random.usize(1..6)).map(|_| ["", "a", "b", "-"][random.usize(..4)]).collect();
        let records: Vec<Record> = embeds(&page).iter().map(record_of).collect();
        for _ in 0..random.usize(..3) {
            page.insert(random.usize(..=page.len()), "-");
        }
        for (position, embed) in embeds(&page).iter().enumerate() {
            let owned: Vec<usize> = (0..records.len()).filter(|at| embed.owns(&records[*at])).collect();
            assert_eq!(owned, [position], "{page:?}");
        }
    }
}

#[test]
fn embeds_find_their_work_after_another_frame_is_moved_above_them() {
    let records: Vec<Record> = embeds(&["a", "a", "", "-"]).iter().map(record_of).collect();
    for (position, embed) in embeds(&["-", "a", "a", ""]).iter().enumerate() {
        let found = records.iter().position(|own| embed.owns(own));
        assert_eq!(found.or(records.iter().position(|own| embed.inherits(own))), Some(position));
    }
}

#[test]
fn a_twin_that_loads_alone_starts_from_a_copy_and_takes_nothing_over() {
    let first = record_of(&embeds(&["a", "a"])[0]);
    let alone = Embed { name: "a".into(), frame: Some(Frame { position: 1, frames: 2, twins: 1, twins_before: 0 }) };
    assert!(!alone.owns(&first) && alone.inherits(&first));
}

#[test]
fn a_record_without_a_frame_goes_to_the_embed_of_its_name_or_position() {
    let page = embeds(&["", "", "a", "a"]);
    let owners = |name: &str| {
        let record = record_of(&Embed { name: name.into(), frame: None });
        page.iter().map(|embed| embed.owns(&record)).collect::<Vec<_>>()
    };
    assert_eq!(owners("frame 1"), [false, true, false, false]);
    assert_eq!(owners("a"), [false, false, true, false]);
}

fn paused(extra: &str, reply: &[(&str, &str)]) -> (Run, Vec<String>) {
    let mut run = begin(extra);
    request(&mut run);
    run.reply(0, calls(reply), Wire::default());
    let ids = run.last_turn().unwrap().1.reply.content.calls.iter().map(|call| call.id.clone()).collect();
    (run, ids)
}

#[test]
fn what_is_typed_at_a_pause_is_what_runs() {
    let (mut run, ids) = paused("", &[("calculate", r#"{"expression":"1"}"#); 3]);
    let drafts = [
        CallDraft { call: ids[0].clone(), arguments: Some(r#"{"expression":"2+2"}"#.into()), result: " ".into() },
        CallDraft { call: ids[1].clone(), arguments: None, result: "Five".into() },
        CallDraft { call: "another".into(), arguments: None, result: "Six".into() },
    ];
    for draft in &drafts {
        run.apply_draft(0, draft).unwrap();
    }
    run_tools(&mut run);
    assert_eq!(results(&run), [r#"{"expression":"2+2","result":4}"#, "Five", r#"{"expression":"1","result":1}"#]);
}

#[test]
fn a_result_says_where_it_came_from() {
    let lab = "[tool.fixed]\nresult = 'Yes'\n[tool.typed]\nparameters = '{}'";
    let (mut run, ids) = paused(lab, &[("fixed", "{}"), ("fixed", "{}"), ("typed", "{}"), ("typed", r#"{"a":1}"#)]);
    let real = || Some(ToolResult::ok("Yes".into()));
    run.compose(0, 0, ["tool", &ids[0], "Yes"], real()).unwrap();
    run.compose(0, 1, ["tool", &ids[1], "No"], real()).unwrap();
    run.compose(0, 2, ["tool", &ids[2], "Yes"], real()).unwrap();
    let (typed, refusal) = (&run.settings().tools[3].clone(), ToolResult::error(Fault::Refused, "No such argument."));
    run.result(0, 3, Author::of(typed, &refusal), refusal);
    let (row, turn) = run.last_turn().unwrap();
    let origins = [0, 1, 2, 3].map(|call| turn.origin(&row.settings, call).unwrap());
    assert_eq!(origins, [Origin::AddedByHand, Origin::Person, Origin::Person, Origin::Program]);
}

const SCRIPTED: &str = "prompt = 'Go.'\ntools = ['calculate']\n[[script]]\ntext = 'Hi.'";

#[test]
fn going_back_to_the_script_keeps_all_that_a_model_is_not_sent() {
    let mut work = Work::from_lab(Lab::from_toml(SCRIPTED).unwrap());
    work.lab.prompt = "Other.".into();
    work.lab.title = "Mine".into();
    work.lab.questions = vec!["Why?".into()];
    work.lab.tool.set("stock", json!({"result": "14"}));
    work.lab.tool.set("calculate", json!({"description": "Reworded."}));
    work.lab.python = "def shout(text): pass".into();
    let shout = ToolSpec { name: "shout".into(), runs: Runs::Python, ..ToolSpec::default() };
    work.found = Found { python: vec![shout], python_print: fingerprint(&work.lab.python), ..Found::default() };
    assert!(!work.script_fits(&Run::default()));

    let back = work.back_to_original();
    assert!(back.script_fits(&Run::default()));
    assert_eq!((&*back.lab.prompt, &*back.lab.title, &back.lab.questions), ("Go.", "Mine", &work.lab.questions));
    assert_eq!((&back.lab.tool, &back.lab.python), (&json!({"stock": {"result": "14"}}), &work.lab.python));
    assert_eq!(back.settings().tools, Work::from_lab(work.original).settings().tools);
}

#[test]
fn a_lab_keeps_who_answers_through_its_file() {
    for source in [Source::Script, Source::Person] {
        let work = Work { source, ..Work::from_lab(Lab::from_toml(SCRIPTED).unwrap()) };
        let opened = Work::from_lab(Lab::from_toml(&work.lab_to_share().to_toml().unwrap()).unwrap());
        assert_eq!(opened.source, source);
        assert!(!Work { source: Source::Script, ..opened }.lab_to_share().you_play);
    }
}

#[test]
fn leaving_an_unsaved_run_is_a_loss_unless_it_plays_again() {
    let mut work = Work::from_lab(Lab::from_toml(SCRIPTED).unwrap());
    let mut scripted = begin_with(&work.settings());
    request(&mut scripted);
    scripted.play_script(0);
    assert_eq!(scripted.state(), State::Answered);
    assert!(!work.is_loss(&scripted, true) && work.is_loss(&answered(), false));
    work.lab.python = "def mine(): pass".into();
    assert!(work.is_loss(&scripted, true) && !work.is_loss(&scripted, false));
}

#[test]
fn another_student_is_known_by_their_id_and_else_by_their_name() {
    let who = |name: &str, id: &str| json!({"student_name": name, "student_id": id});
    assert!(student::is_another(&who("김민지", "2023001"), &who("김민지", "2023002")));
    assert!(!student::is_another(&who("김민지", "S2023001"), &who("Minji Kim", " s2023001")));
    assert!(student::is_another(&who("김민지", ""), &who("이서준", "2023002")));
    assert!(student::is_another(&who("", ""), &who("이서준", "2023002")));
    assert!(!student::is_another(&who("", ""), &who("", "")));
}

const LESSON: &str = "# T\n```question city\ntype = 'line'\nask = 'City?'\n```\n\
```lab ask\nprompt = 'About {{city}}.'\nfollow_ups = ['More.']\npython = 'def a(): pass'\n```\n";

/// What the format check says after `sent` of the lab's messages about Seoul, and then a change. A third
/// message is the student's own, after the answer became `city`.
fn missing_after(sent: usize, city: &str, change: fn(&mut Lab)) -> Vec<String> {
    let lesson = Lesson::read(LESSON).unwrap();
    let filled = |city: &str| lesson.exercise("ask").unwrap().filled(&lesson, &json!({"city": city}));
    let (mut work, mut run) = (Work::from_lab(filled("Seoul")), Run::default());
    run.configure(0, &work.settings()).unwrap();
    for message in work.lab.messages().take(sent) {
        run.say(0, message).unwrap();
        turn(&mut run, text("Fine."));
    }
    work.rebase(filled(city));
    if sent > 2 {
        run.configure(0, &work.settings()).unwrap();
        run.say(0, "Thanks.").unwrap();
        turn(&mut run, text("Welcome."));
    }
    change(&mut work.lab);
    let labs = [("ask".to_string(), Arc::new(Attempt { work, run, ..Attempt::default() }))].into();
    let file = Submission { answers: json!({"city": city}), labs, ..Submission::default() };
    completeness::missing(&lesson, &file.answers, &file).into_iter().map(|(_, text)| text).collect()
}

#[test]
fn the_format_check_names_a_run_that_is_not_of_the_work_as_it_stands() {
    assert_eq!(missing_after(2, "Seoul", |lab| lab.title = "Mine".into()), [""; 0]);
    assert_eq!(missing_after(1, "Seoul", |_| {}), ["“ask” has a message that was not sent yet. Press Run to send it."]);
    for sent in [2, 3] {
        assert!(missing_after(sent, "Busan", |_| {})[0].contains("before you changed an answer that it uses"));
    }
    assert!(missing_after(2, "Seoul", |lab| lab.python += "\n")[0].contains("before you last changed its code"));
}

#[test]
fn recordings_are_named_in_the_settings_block_however_it_is_written() {
    for block in [
        "",
        "```lesson\nid = 'mine'\n```\n",
        "```lesson \nid = 'mine'\n```\n",
        "``` Lesson\nrecordings = ''\nid = 'mine'\n```\n",
        "~~~lesson\nid = 'mine'\n[model]\nprovider = 'ollama'\n~~~\n",
    ] {
        let lesson = Lesson::read(&recording::named_in(&format!("# mine\n\n{block}\nText."), "a.json")).unwrap();
        assert_eq!((&*lesson.recordings, &*lesson.id, lesson.mistakes.len()), ("a.json", "mine", 0), "{block}");
    }
}

#[test]
fn each_answer_that_a_lab_uses_has_a_recording_of_its_own() {
    let lesson = Lesson::read(LESSON).unwrap();
    let exercise = lesson.exercise("ask").unwrap();
    let keys = ["Seoul", "Busan", "Seoul"].map(|city| recording::key(exercise, &json!({"city": city, "other": 1})));
    let labs = keys.into_iter().chain(["ask".into(), "ask-2".into()]).map(|key| (key, Arc::default())).collect();
    assert_eq!(recording::of(&Submission { labs, ..Submission::default() }, exercise).count(), 3);
}

#[test]
fn two_tabs_end_with_the_later_edit_of_each_setting() {
    let changes: [fn(&mut Work, String); 4] = [
        |work, text| work.lab.python = text,
        |work, text| work.lab.system = text,
        |work, text| work.draft = text,
        |work, text| work.lab.encoding = Some(text),
    ];
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..50 {
        let (mut tabs, mut expected) = ([(); 2].map(|()| (Work::default(), Edits::default())), Work::default());
        for at in 1..8 {
            let ((work, edits), change) = (&mut tabs[random.usize(..2)], changes[random.usize(..4)]);
            let before = work.clone();
            change(work, at.to_string());
            change(&mut expected, at.to_string());
            edits.note(&before, work, at);
        }
        for (own, theirs) in [(0, 1), (1, 0)] {
            assert_eq!(tabs[own].1.clone().merge(&tabs[own].0, &tabs[theirs].0, &tabs[theirs].1), expected);
        }
    }
}
