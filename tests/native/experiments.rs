//! Plans, variants, checks and their results.

use crate::support::*;
use glassloop::insight::experiment::{Outcome, Plan};
use glassloop::lab::Lab;
use glassloop::protocol::{Cause, Failure};
use glassloop::run::Run;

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
