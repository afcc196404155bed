//! What a grader should know about a submission's runs. It can catch carelessness, never a careful forgery.

use crate::insight::experiment::{Outcome, Plan};
use crate::insight::transcript;
use crate::json::{self, Json, Value};
use crate::lesson::Exercise;
use crate::lesson::submission::Attempt;
use crate::run::{Author, Item, Origin, Row, Run, Step, Turn, react};
use crate::tools::{Fault, Runs, ToolResult, sql};
use crate::words::count;

/// For one lab. More would tell the grader nothing new.
const MOST_FLAGS: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concern {
    OtherVersion,
    Differs,
    Unchecked,
    Edited,
    NotAModel,
    Recording,
    Changed,
    Loop,
    Duplicate,
    Resubmitted,
    Incomplete,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Flag {
    pub concern: Concern,
    /// The id of the lab that it is about, if any.
    pub lab: String,
    pub detail: String,
}

impl Concern {
    pub fn label(self) -> &'static str {
        match self {
            Self::OtherVersion => "Other version",
            Self::Differs => "SQL result differs",
            Self::Unchecked => "SQL not checked",
            Self::Edited => "Edited",
            Self::NotAModel => "Not a model",
            Self::Recording => "Recording",
            Self::Changed => "Other settings",
            Self::Loop => "Loop",
            Self::Duplicate => "Duplicate",
            Self::Resubmitted => "Not the latest",
            Self::Incomplete => "Incomplete",
        }
    }
}

/// A query that a submission says was run, and what it says came back.
pub struct Claim {
    /// Such as "Exchange 2".
    pub place: String,
    pub query: String,
    pub result: ToolResult,
}

impl Claim {
    /// `answer` is what SQLite gives now.
    pub fn holds(&self, answer: &Value) -> bool {
        match (answer["result"].as_str(), self.result.fault) {
            (Some(now), None) => {
                now == self.result.content || json::parse(now).is_ok_and(|now| now == self.result.value())
            }
            // The student's database may have failed to load, which claims no figure.
            (_, Some(_)) => true,
            (None, None) => false,
        }
    }
}

pub fn claims(run: &Run) -> Vec<Claim> {
    let mut claims = Vec::new();
    for row in run.rows() {
        let mut add = |place: String, action: Result<react::Action, String>, result: &ToolResult| {
            if let Ok(react::Action::Run(job)) = action
                && job.tool.id() == sql::TOOL.name
                && !matches!(result.fault, Some(Fault::TimedOut | Fault::Stopped))
            {
                claims.push(Claim { place, query: job.arguments["query"].plain(), result: result.clone() });
            }
        };
        let (lab, tools) = (&row.settings.lab, &row.settings.tools);
        match &row.item {
            Item::Turn(turn) => {
                for (position, (call, result)) in turn.calls().enumerate() {
                    let place = format!("Exchange {}", turn.earlier_calls + position + 1);
                    result.inspect(|result| add(place, react::dispatch(lab, tools, &call), result));
                }
            }
            Item::Loop(step) => {
                if let Step::Execute { call, result } = &**step {
                    add(
                        "A query of the loop's own".into(),
                        crate::tools::Job::admit(tools, call).map(react::Action::Run),
                        result,
                    );
                }
            }
            _ => {}
        }
    }
    claims
}

/// All that can be seen without running anything.
pub fn flags(exercise: &Exercise, attempt: &Attempt) -> Vec<Flag> {
    let mut flags: Vec<Flag> = Vec::new();
    let mut add = |concern, detail: String| {
        let flag = Flag { concern, lab: exercise.id.clone(), detail };
        flags.extend((flags.len() < MOST_FLAGS && !flags.contains(&flag)).then_some(flag));
    };
    let is_reworded = |(planned, run): (crate::lab::Lab, &Run)| {
        let offered = |lab: &crate::lab::Lab| {
            let (mut tools, mut lab) = (lab.tools.clone(), lab.clone());
            tools.sort();
            lab.prune();
            (tools, lab.system, lab.tool, lab.tool_choice, lab.call_style)
        };
        !run.log().is_empty() && offered(&planned) != offered(&run.settings().lab)
    };
    if exercise.pass > 0
        && exercise.placeholders().is_empty()
        && Plan::of(&exercise.lab).iter().flat_map(Plan::labs).zip(&attempt.trials).any(is_reworded)
    {
        add(Concern::Changed, "The system prompt or the lesson's own tools were changed.".into());
    }
    for run in attempt.runs() {
        let (own, given) = (&run.settings().lab, &exercise.lab);
        let expected = |author: &Author| *author == Author::Model || exercise.is_played && *author == Author::Person;
        if run.turns().any(|(_, turn)| !expected(&turn.reply.author)) {
            add(Concern::NotAModel, format!("Replies came from {}.", transcript::repliers(run).join(" and ")));
        } else if attempt.is_recording() {
            add(Concern::Recording, "It is a recording, not the student's own run.".into());
        }
        let has_made_up = |(row, turn): (&Row, &Turn)| {
            (0..turn.slots.len())
                .any(|call| matches!(turn.origin(&row.settings, call), Some(Origin::Person | Origin::Import)))
        };
        if run.is_altered() || run.turns().any(has_made_up) {
            add(Concern::Edited, "A person changed or wrote a message, a call or a result.".into());
        }
        if (own.seed, &own.data) != (given.seed, &given.data) && !exercise.is_experiment {
            add(Concern::Changed, "It ran on other data than the lesson's.".into());
        }
        if run.settings().tools.iter().any(|tool| tool.id() == sql::TOOL.name && tool.runs != Runs::BuiltIn) {
            add(Concern::Changed, "run_sql was replaced by a tool of the student's own.".into());
        }
        if run.turns().count() > given.max_turns as usize * given.messages().count() && !exercise.is_experiment {
            add(
                Concern::Changed,
                format!("It took {}, and the limit is {}.", count(run.turns().count(), "turn"), given.max_turns),
            );
        }
        if !given.own_loop.is_empty() && !run.is_own_loop() && !attempt.work.is_recording {
            add(Concern::Loop, "Glassloop's loop made this run, not the student's.".into());
        }
        for row in run.rows() {
            match &row.item {
                Item::Loop(step) => match &**step {
                    Step::Create { mistakes, .. } | Step::End { mistakes, .. } => {
                        mistakes.iter().for_each(|text| add(Concern::Loop, text.clone()))
                    }
                    _ => {}
                },
                Item::OwnMessages(added) if added.iter().any(|message| is_invented(run, message)) => {
                    add(Concern::Edited, "The loop sent the model a table that no query gave.".into())
                }
                _ => {}
            }
        }
    }
    flags
}

fn is_invented(run: &Run, message: &Value) -> bool {
    let Some(sent) =
        json::parse(message["content"].text()).ok().filter(|sent| message["role"] == "tool" && sent["rows"].is_array())
    else {
        return false;
    };
    let is_same = |result: &ToolResult| result.value()["rows"] == sent["rows"];
    // The latest result is nearly always the one.
    let asked = run.turns().flat_map(|(_, turn)| turn.calls()).find(|(call, _)| message["tool_call_id"] == *call.id);
    !asked.and_then(|(_, result)| result).is_some_and(is_same)
        && !claims(run).iter().any(|claim| is_same(&claim.result))
}

/// How many runs pass the lesson's own questions and checks, whatever the student's copy of them says.
pub fn passed(exercise: &Exercise, attempt: &Attempt) -> usize {
    let Ok(plan) = Plan::of(&exercise.lab) else { return 0 };
    let trials = plan.start(String::new(), 0).trials;
    let passes = |(trial, run): &(&crate::insight::experiment::Trial, &Run)| {
        let question = &plan.questions[trial.question];
        (question.contains("{{") || run.messages().eq([question.as_str()]))
            && Outcome::of(run, &exercise.lab.check, trial.question).passed == Some(true)
    };
    trials.iter().zip(&attempt.trials).filter(passes).count()
}
