//! A run as plain lines, for comparing two and for export. Ids and timings are left out, since they always differ.

use crate::json::{self, Json};
use crate::run::{Author, Exit, Item, Origin, Recovery, Run, Settings, Source, Step, react, text_style};

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub role: &'static str,
    /// Who wrote it, if not whom the role suggests.
    pub mark: &'static str,
    pub text: String,
}

pub fn lines(run: &Run) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut add = |role, mark, text: String| lines.extend((!text.is_empty()).then_some(Line { role, mark, text }));
    let mut is_edited = false;
    for row in run.rows() {
        match &row.item {
            Item::Settings { before } => {
                let changed = |read: fn(&Settings) -> String| {
                    Some(read(&row.settings)).filter(|now| before.as_deref().map(read).as_ref() != Some(now))
                };
                add("Settings", "", changed(summary).unwrap_or_default());
                add("System", edited(&mut is_edited), changed(Settings::system_prompt).unwrap_or_default());
            }
            Item::Message { text, author } => add(
                "User",
                if *author == Author::Program { "from the program" } else { edited(&mut is_edited) },
                text.to_string(),
            ),
            Item::OwnMessages(added) => added
                .iter()
                .filter(|message| message["role"] == "user")
                .for_each(|message| add("User", "", message["content"].plain())),
            Item::Turn(turn) => {
                is_edited = false;
                add("Assistant", mark(&turn.reply.author), turn.reply.content.text.clone());
                for ((call, _), slot) in turn.calls().zip(&turn.slots) {
                    add(
                        "Call",
                        if slot.edited_arguments.is_some() { EDITED } else { mark(&turn.reply.author) },
                        text_style::spell(&call),
                    );
                }
                for (position, (_, result)) in turn.calls().enumerate() {
                    if let Some((result, origin)) = result.zip(turn.origin(&row.settings, position)) {
                        add("Tool", if result.sample { "sample" } else { result_mark(origin) }, result.content.clone());
                    }
                }
            }
            Item::Setback(setback) if setback.recovery == Recovery::GiveUp => {
                add("Failure", "", setback.failure.message.clone())
            }
            Item::Stop { .. } => add("Stop", "", "Stopped by a person.".into()),
            Item::Fork { changed, .. } => is_edited = changed.ends_with("prompt") || changed.starts_with("user"),
            Item::Loop(step) => match &**step {
                Step::Create { mistakes, .. } | Step::End { mistakes, exit: Exit::Returned | Exit::TurnLimit } => {
                    add("Mistake", "", mistakes.join("\n"))
                }
                Step::End { exit: Exit::Raised(traceback), .. } => add("Failure", "", traceback.clone()),
                Step::Execute { call, result } => {
                    add("Tool", "not asked for", format!("{} gave {}", text_style::spell(call), result.content))
                }
                Step::Print(text) => add("Printed", "", text.clone()),
                Step::Start => {}
            },
            _ => {}
        }
    }
    lines
}

/// The position of the first line that the two do not share, if any.
pub fn first_difference(left: &[Line], right: &[Line]) -> Option<usize> {
    let said = |line: &Line| (line.role, line.text.clone());
    (0..left.len().max(right.len())).find(|position| left.get(*position).map(said) != right.get(*position).map(said))
}

/// The final answer, if the run has one.
pub fn answer(run: &Run) -> Option<String> {
    let (row, turn) = run.last_turn().filter(|_| run.state() == crate::run::State::Answered)?;
    let finished = if run.is_own_loop() { react::asked_answer } else { react::answer };
    Some(finished(&row.settings, turn).unwrap_or_else(|| turn.reply.content.text.clone()))
}

/// The last finished step in a sentence, for a screen reader. It does not change while a reply streams in.
pub fn latest(run: &Run) -> String {
    let Some((row, turn)) = run.last_turn() else { return String::new() };
    let name = |call| react::tool_name(&row.settings, &call);
    let results: Option<Vec<String>> = turn
        .calls()
        .map(|(call, result)| Some(format!("{} gave {}", name(call), crate::words::excerpt(&result?.content, 100))))
        .collect();
    let said = match results {
        None => {
            format!("the model asks for {}", turn.calls().map(|(call, _)| name(call)).collect::<Vec<_>>().join(" and "))
        }
        Some(none) if none.is_empty() => {
            format!("the model says: {}", crate::words::excerpt(&turn.reply.content.text, 400))
        }
        Some(results) => results.join("; "),
    };
    format!("Turn {}: {said}", turn.number)
}

/// What must stand beside the run's data wherever it is shown. Empty if nothing need.
pub fn credit(run: &Run) -> &'static str {
    let mut calls = run
        .turns()
        .flat_map(|(row, turn)| turn.calls().map(move |(call, result)| (row.settings.tool_id(&call), result)));
    let has_weather =
        calls.any(|(tool, result)| crate::tools::open_meteo::serves(&tool) && result.is_some_and(|own| !own.sample));
    if has_weather { "Weather data by Open-Meteo.com: https://open-meteo.com/" } else { "" }
}

/// Who or what gave the replies, in words, each once.
pub fn repliers(run: &Run) -> Vec<String> {
    let mut names = Vec::new();
    for (row, turn) in run.turns() {
        let name = match turn.reply.author {
            Author::Script => "a script".into(),
            Author::Import => "messages from a notebook".into(),
            Author::Person => "a person playing the model".into(),
            Author::Model | Author::Program => crate::words::excerpt(&row.settings.model().name, 60),
        };
        names.extend((!names.contains(&name)).then_some(name));
    }
    names
}

/// "get_weather + get_weather → calculate".
pub fn tool_sequence(run: &Run) -> String {
    let steps = run.turns().filter(|(_, turn)| !turn.slots.is_empty()).map(|(row, turn)| {
        turn.reply
            .content
            .calls
            .iter()
            .map(|call| react::tool_name(&row.settings, call))
            .collect::<Vec<_>>()
            .join(" + ")
    });
    steps.collect::<Vec<_>>().join(" → ")
}

const EDITED: &str = "changed by a person";

fn edited(is_edited: &mut bool) -> &'static str {
    if std::mem::take(is_edited) { EDITED } else { "" }
}

fn mark(author: &Author) -> &'static str {
    match author {
        Author::Person => "written by a person",
        Author::Script => "script, not a model",
        Author::Import => "pasted in",
        Author::Program | Author::Model => "",
    }
}

fn result_mark(origin: Origin) -> &'static str {
    match origin {
        Origin::Program => "",
        Origin::AddedByHand => "added by hand",
        Origin::Person => mark(&Author::Person),
        Origin::Import => mark(&Author::Import),
    }
}

fn summary(settings: &Settings) -> String {
    let who = match settings.source {
        Source::Script => "a script".into(),
        Source::Person => "a person".into(),
        Source::Model | Source::Recording => settings.model().name,
    };
    let mut lines = vec![format!("Replies: {who}")];
    for tool in &settings.tools {
        lines.push(format!("{}: {}", tool.name, tool.description));
        lines.extend(tool.properties().map(|(name, rule)| format!("    {name}: {rule}")));
    }
    let lab = settings.lab.to_value();
    let sent = [
        "tool_choice",
        "parallel_tool_calls",
        "temperature",
        "max_tokens",
        "call_style",
        "thought",
        "history",
        "seed",
        "data",
    ];
    lines.extend(sent.iter().filter_map(|key| Some(format!("{key} = {}", json::write(lab.get(key)?)))));
    lines.extend(
        (!settings.omitted.is_empty())
            .then(|| format!("Left out: {}", crate::words::count(settings.omitted.len(), "message"))),
    );
    lines.join("\n")
}
