//! Plans, variants, checks and their results.

use crate::support::*;
use glassloop::insight::experiment::{Experiment, Outcome, Plan, Summary, data_print};
use glassloop::json::Json;
use glassloop::lab::Lab;
use glassloop::lab::questions::QuestionEditor;
use glassloop::protocol::{Cause, Failure};
use glassloop::run::Run;
use glassloop::work::Work;

const EXPERIMENT: &str = r#"
model = "ollama:small"
tools = ["calculate"]
temperature = 0
max_turns = 4
questions = ["=1+1", "Hello"]
repeats = 2
[[variant]]
name = "Bare"
tools = []
unset = ["temperature"]
[[variant]]
model = "large:7b"
tool.calculate.description = "Sums."
[[check]]
question = 1
called = "calculate"
arguments = { expression = "6*7" }
answer_contains = "42"
[[check]]
question = 2
no_call = true
"#;

#[test]
fn a_plan_varies_the_lab_and_counts_its_requests() {
    let lab = Lab::from_toml(EXPERIMENT).unwrap();
    assert_eq!(Lab::from_toml(&lab.to_toml().unwrap()).as_ref(), Ok(&lab));
    let plan = Plan::of(&lab).unwrap();
    assert_eq!(plan.cost(), "2 variants × 2 questions × 2 repeats = 8 runs: 8 to 20 requests, and any retries.");
    let [(_, bare), (name, large)] = &plan.variants[..] else { panic!() };
    assert_eq!((bare.tools.len(), &bare.temperature, name.as_str()), (0, &None, "Variant 2"));
    assert_eq!(large.model, Some(glassloop::protocol::Model { name: "large:7b".into(), ..lab.model.clone().unwrap() }));
    assert!(Plan::of(&Lab { repeats: 251, ..lab }).err().unwrap().contains("at most 1000 runs"));
    for (toml, cause) in [
        ("\n[[variant]]\nsistem = ''", "Line 2: In a variant: Unknown setting"),
        ("[[check]]\ncalled = 'x'", "no such tool"),
        ("[[check]]\nquestion = 1", "A check needs"),
    ] {
        assert!(Lab::from_toml(toml).unwrap_err().contains(cause));
    }
}

#[test]
fn checks_score_only_runs_that_ended_and_the_csv_is_inert() {
    let lab = Lab::from_toml(EXPERIMENT).unwrap();
    let (mut wrong, mut down) = (begin(""), begin(""));
    turn(&mut wrong, sum("6*8"));
    turn(&mut wrong, text(" 42 "));
    down.give_up(0, Failure::new(Cause::Unreachable, "Down."));
    let passed = |run: &Run, question| Outcome::of(run, &lab.check, question).passed;
    assert_eq!(
        [passed(&answered(), 0), passed(&answered(), 1), passed(&wrong, 0), passed(&down, 1)],
        [Some(true), Some(false), Some(false), None]
    );

    let mut experiment = Plan::of(&lab).unwrap().start("id".into(), 0);
    for (number, run) in [(0, answered()), (4, wrong)] {
        experiment.trials[number].outcome = Some(Outcome::of(&run, &lab.check, 0));
    }
    let summary = experiment.summary(0, 0);
    assert_eq!(
        (summary.answers, summary.sequences.len(), summary.passed, summary.scored),
        (vec![("42.".into(), 2)], 2, 1, 2)
    );
    assert!(
        experiment
            .to_csv()
            .lines()
            .nth(1)
            .unwrap()
            .starts_with("Bare,'=1+1,1,Answered,42.,calculate + get_current_time,")
    );
}

#[test]
fn a_variant_taken_from_a_lab_keeps_every_setting_when_the_lab_changes() {
    let first = Lab::from_toml("python = 'def a(): pass'\nseed = 5\nmodel = 'ollama:a'").unwrap();
    let mut later =
        Lab::from_toml("python = 'def b(): pass'\nmax_tokens = 9\ntools = ['calculate']\nmodel = 'groq:b'").unwrap();
    later.variant.push(first.as_variant("First"));
    assert_eq!(
        Plan::of(&Lab { prompt: "Go.".into(), ..later.clone() }).unwrap().variants[0].1,
        Lab { prompt: "Go.".into(), ..first }
    );
    assert_eq!(Lab::from_toml(&later.to_toml().unwrap()), Ok(later));
}

fn lab(toml: &str) -> Lab {
    Lab::from_toml(&format!("{toml}\n")).unwrap()
}

fn variants(lab: &Lab) -> Vec<Lab> {
    Plan::of(lab).unwrap().variants.into_iter().map(|(_, lab)| lab).collect()
}

#[test]
fn a_variants_own_setting_wins_over_its_unset() {
    let mut added = lab("prompt = 'Go.'");
    added.add_variant();
    added.variant[0].set("system", "Rhyme.".into());
    added.system = "Later.".into();
    assert_eq!(variants(&added)[0].system, "Rhyme.");
    // As the first release stored it, with its model.
    let stored = lab(
        "prompt = 'Go.'\nmodel = 'ollama:new'\n[[variant]]\nunset = ['system']\nsystem = 'Rhyme.'\nmodel = { provider = 'ollama', name = 'old' }",
    );
    let own = variants(&stored).remove(0);
    assert_eq!((own.system.as_str(), own.model.unwrap().name.as_str()), ("Rhyme.", "old"));
}

#[test]
fn an_added_variant_follows_the_labs_model_and_keeps_the_rest() {
    let mut first = lab("prompt = 'Go.'\nmodel = 'openai:a'\ntemperature = 1");
    first.add_variant();
    let later = Lab {
        variant: first.variant,
        ..lab("prompt = 'Go.'\nmodel = 'ollama:b'\nreply_timeout = 600\nencoding = 'euc-kr'")
    };
    assert_eq!(variants(&later), [lab("prompt = 'Go.'\nmodel = 'ollama:b'\nreply_timeout = 600\ntemperature = 1")]);
}

#[test]
fn no_two_variants_share_a_name_and_twins_are_pointed_out() {
    let mut own = lab("prompt = 'Go.'");
    own.add_variant();
    own.add_variant();
    own.variant.remove(0);
    own.add_variant();
    assert_eq!(own.variant_names(), ["Variant 2", "Variant 3"]);
    own.variant[1].set("name", "Variant 2 ".into());
    assert_eq!(Plan::of(&own).unwrap().twins(), Some(["Variant 2", "Variant 2 (2)"]));
    own.variant[1].set("system", "Rhyme.".into());
    assert_eq!(Plan::of(&own).unwrap().twins(), None);
}

/// The question of each check, after the text of the field has been each of these in turn.
fn checked_after(edits: &[&str]) -> Vec<String> {
    let mut own = lab(
        "questions = ['서울 날씨는?', 'What is 6*7?']\ncheck = [{ question = 1, no_call = false }, { question = 2, no_call = true }]",
    );
    let mut editor = QuestionEditor::new(&own);
    for typed in edits {
        editor.apply(&mut own, typed);
    }
    assert_eq!(editor.dropped_checks(&own), 2 - own.check.len());
    own.check.iter().map(|check| own.questions[check["question"].as_u64().unwrap() as usize - 1].clone()).collect()
}

#[test]
fn a_check_stays_with_its_question() {
    let both = ["서울 날씨는?", "What is 6*7?"];
    assert_eq!(checked_after(&["Hi\n\n서울 날씨는?\nWhat is 6*7?"]), both);
    assert_eq!(
        checked_after(&["Say hello to me서울 날씨는?\nWhat is 6*7?", "Say hello to me\n서울 날씨는?\nWhat is 6*7?"]),
        both
    );
    assert_eq!(checked_after(&["What is 6*7?", "What is 6*7?\n서울 날씨는?"]), both);
    assert_eq!(checked_after(&["What is 6*7?"]), ["What is 6*7?"]);
    assert_eq!(checked_after(&["Hi\n서울 날씨는?\nWhat is 6*8?"]), ["서울 날씨는?", "What is 6*8?"]);
    assert_eq!(
        checked_after(&["B\nWhat is 6*7?", "Hello B\nWhat is 6*7?", "Hello \nB\nWhat is 6*7?"]),
        ["B", "What is 6*7?"]
    );
}

#[test]
fn checks_follow_any_shuffle_of_questions_among_new_ones() {
    for seed in 0..100 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut lines = vec!["서울 날씨는?", "What is 6*7?", "What is 6*9?", "", "Hi"];
        let edits: Vec<String> = (0..4)
            .map(|_| {
                random.shuffle(&mut lines);
                lines[random.usize(..3)..].join("\n")
            })
            .collect();
        let last = lines.join("\n");
        let edits: Vec<&str> = edits.iter().chain([&last]).map(String::as_str).collect();
        assert_eq!(checked_after(&edits), ["서울 날씨는?", "What is 6*7?"], "{edits:?}");
    }
}

#[test]
fn a_blank_question_does_not_move_the_checks_after_it() {
    let plan = Plan::of(&lab(
        "questions = ['', 'Hi']\ncheck = [{ question = 1, no_call = false }, { question = 2, no_call = true }]",
    ));
    assert_eq!(plan.unwrap().checks, [serde_json::json!({"question": 1, "no_call": true})]);
}

#[test]
fn a_tool_named_finish_is_a_tool_except_in_the_react_style() {
    let tool = "[tool.finish]\nresult = 'Done.'\nparameters = { properties = { note = { type = 'string' } } }";
    let passes = |run: &Run, check| glassloop::insight::check::passes(run, &check);
    let mut native = begin(tool);
    turn(&mut native, calls(&[("finish", "{}")]));
    assert!(passes(&native, serde_json::json!({"called": "finish", "no_call": false})));
    let mut react = begin(&format!("call_style = 'react'\nthought = false\n{tool}"));
    turn(&mut react, calls(&[("act", r#"{"action": "finish", "action_input": "42"}"#)]));
    assert!(passes(&react, serde_json::json!({"answer_contains": "42", "no_call": true})));
}

fn works(lab: &Lab) -> Vec<Work> {
    variants(lab).into_iter().map(Work::from_lab).collect()
}

/// Its first runs were answered, failed, stopped and answered, and the rest were never sent.
fn interrupted(lab: &Lab) -> (Experiment, Vec<Run>) {
    let plan = Plan::of(lab).unwrap();
    let mut experiment = Experiment { data_print: data_print(&works(lab)), ..plan.start("id".into(), 7) };
    let mut runs: Vec<Run> = plan.labs().map(|lab| begin_with(&Work::from_lab(lab).settings())).take(4).collect();
    turn(&mut runs[0], text("42"));
    runs[1].give_up(0, Failure::new(Cause::RateLimited, "Slow down."));
    runs[2].stop(0, "");
    turn(&mut runs[3], text("Hi"));
    for (number, run) in runs.iter().enumerate() {
        experiment.record(number, Outcome::of(run, &plan.checks, experiment.trials[number].question));
    }
    runs.resize(plan.runs(), Run::default());
    (experiment, runs)
}

#[test]
fn an_experiment_goes_on_with_its_finished_runs_scored_by_the_present_checks() {
    let first = lab(EXPERIMENT);
    let (experiment, runs) = interrupted(&first);
    let later =
        Lab { concurrency: 1, title: "New".into(), check: lab("[[check]]\nanswer_contains = '42'").check, ..first };
    let next = experiment.continued(&Plan::of(&later).unwrap(), &works(&later), &runs).unwrap();
    let kept =
        next.trials.iter().enumerate().filter_map(|(number, trial)| Some((number, trial.outcome.as_ref()?.passed)));
    assert_eq!(kept.collect::<Vec<_>>(), [(0, Some(true)), (3, Some(false))]);
    assert_eq!((next.id.as_str(), next.started, next.is_unfinished(), next.fits(&later)), ("id", 7, true, true));
}

#[test]
fn an_experiment_does_not_go_on_with_other_settings() {
    let first = lab(EXPERIMENT);
    let (experiment, runs) = interrupted(&first);
    let of_first_release = Experiment { print: String::new(), data_print: String::new(), ..experiment.clone() };
    for (later, named, still_fits) in [
        (Lab { system: "Rhyme.".into(), ..first.clone() }, "(system)", false),
        (Lab { model: lab("model = 'ollama:other'").model, ..first.clone() }, "(model)", true),
        (Lab { temperature: None, ..first.clone() }, "\"Variant 2\", these settings changed (temperature)", false),
        (Lab { repeats: 3, ..first.clone() }, "the repeats", false),
        (Lab { questions: vec!["Hello".into(), "=1+1".into()], ..first.clone() }, "The questions", false),
    ] {
        for earlier in [&experiment, &of_first_release] {
            let refusal = earlier.continued(&Plan::of(&later).unwrap(), &works(&later), &runs).unwrap_err();
            assert!(refusal.contains(named), "{refusal}");
        }
        assert_eq!(experiment.fits(&later), still_fits, "{named}");
    }
    let sampled: Vec<Work> = works(&first).into_iter().map(|work| Work { sample_weather: true, ..work }).collect();
    assert!(experiment.continued(&Plan::of(&first).unwrap(), &sampled, &runs).unwrap_err().contains("sample weather"));
}

#[test]
fn outcomes_that_were_stored_one_by_one_make_the_experiment_whole() {
    let own = lab(EXPERIMENT);
    let (experiment, _) = interrupted(&own);
    let mut record = Plan::of(&own).unwrap().start("id".into(), 7);
    record.take_stored(experiment.trials.iter().rev().filter(|trial| trial.outcome.is_some()).cloned().collect());
    assert_eq!(record.trials, experiment.trials);
}

#[test]
fn going_on_from_one_run_leaves_the_experiment_as_it_was_set_up() {
    let first = lab(EXPERIMENT);
    let (experiment, runs) = interrupted(&first);
    for run in &runs[..2] {
        let later = first.going_on_from(&run.settings().lab);
        assert_eq!(later.tools, run.settings().lab.tools);
        assert!(
            experiment.continued(&Plan::of(&later).unwrap(), &works(&later), &runs).is_ok() && experiment.fits(&later)
        );
    }
}

#[test]
fn a_summary_counts_the_most_frequent_answer_first_in_whatever_order_runs_end() {
    let mut answers = ["a", "b", "B.", "c", "C", "c!"];
    for seed in 0..20 {
        fastrand::Rng::with_seed(seed).shuffle(&mut answers);
        let mut summary = Summary::default();
        for answer in answers {
            summary.add(&Outcome { answer: Some(answer.into()), tokens: 10, ..Outcome::default() });
        }
        let counts: Vec<_> =
            summary.answers.iter().map(|(text, times)| format!("{times}{}", &text.to_lowercase()[..1])).collect();
        assert_eq!((counts.join(" ").as_str(), summary.mean_tokens()), ("3c 2b 1a", 10));
    }
}

#[test]
fn a_transcript_tells_a_real_result_that_was_added_by_hand_from_one_that_was_made_up() {
    for (content, mark) in [("12:00:00", "added by hand"), ("Noon", "written by a person")] {
        let mut run = begin("");
        request(&mut run);
        run.reply(0, calls(&[("get_current_time", "{}")]), Default::default());
        let (id, real) =
            (run.last_turn().unwrap().1.reply.content.calls[0].id.clone(), execute(&run.job(0).unwrap().unwrap()));
        run.compose(0, 0, ["tool", &id, content], Some(real)).unwrap();
        assert_eq!(glassloop::insight::transcript::lines(&run).last().unwrap().mark, mark);
    }
}

/// Whether a run of this lab that makes this one call passes the lab's checks.
fn passes_with(toml: &str, name: &str, arguments: &str) -> bool {
    let work = Work {
        lab: lab(&format!("model = 'ollama:a'\n{toml}")),
        source: glassloop::run::Source::Model,
        ..Work::default()
    };
    let mut run = begin_with(&work.settings());
    request(&mut run);
    run.reply(0, calls(&[(name, arguments)]), Default::default());
    work.lab.check.iter().all(|check| glassloop::insight::check::passes(&run, check))
}

#[test]
fn a_check_counts_only_a_call_that_reaches_its_tool() {
    let called = |tool: &str, names: &str, name: &str| {
        let toml = format!("tools = ['get_weather', 'get_forecast']\n{names}\n[[check]]\ncalled = '{tool}'");
        passes_with(&toml, name, r#"{"city": "Lima"}"#)
    };
    let renamed = "tool.get_weather.name = 'get_data_a'";
    assert!(called("get_weather", renamed, "get_data_a") && called("get_data_a", renamed, "get_data_a"));
    assert!(!called("get_weather", renamed, "get_weather"));
    let swapped = "tool.get_weather.name = 'get_forecast'\ntool.get_forecast.name = 'get_weather'";
    assert!(called("get_weather", swapped, "get_forecast") && !called("get_weather", swapped, "get_weather"));
    assert!(!called("calculate", "", "calculate"));
}

#[test]
fn a_check_compares_nested_arguments_as_it_does_the_others() {
    let toml = "[tool.ship]\nparameters = { properties = { to = {} } }\n\
                [[check]]\ncalled = 'ship'\narguments = { to = { city = 'Lima', floor = 2 } }";
    assert!(passes_with(toml, "ship", r#"{"to": {"floor": 2.0, "city": "lima"}}"#));
    assert!(!passes_with(toml, "ship", r#"{"to": {"floor": 3, "city": "Lima"}}"#));
}

#[test]
fn a_summary_names_an_empty_answer() {
    let mut summary = Summary::default();
    summary.add(&Outcome { answer: Some(" ".into()), ..Outcome::default() });
    assert_eq!(summary.answers, [("(an empty reply)".into(), 1)]);
}

#[test]
fn a_wanted_number_is_compared_as_a_number() {
    for (answer, wanted, passes) in [
        ("It is 142.", "42", false),
        ("It is 42.5, or -42.", "42", false),
        ("It is **42**.", "42", true),
        ("42. That is all.", "42", true),
        ("It costs $1,250.00.", "1250", true),
        ("1250원입니다", "1,250", true),
        ("About 1,300.", "1250", false),
        ("3만 8천 원", "38000", true),
        ("On 2025-01-31.", "2025", true),
        ("Agent 7", "007", false),
        ("Hotdogs", "DOG", true),
    ] {
        assert_eq!(glassloop::insight::check::contains(answer, wanted), passes, "{wanted} in {answer}");
    }
}
