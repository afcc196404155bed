//! A lab as a Python script or a notebook: its settings, and the pieces of `template/` that it needs.

use super::python_source::{Source, assignments, code_literal};
use super::{key_variable, python_tools};
use crate::json::{self, Json, Value};
use crate::lab::CallStyle;
use crate::object;
use crate::protocol::{self, ENDINGS, Model, Protocol, REMEDIES};
use crate::run::{Settings, react};
use crate::work::Work;

const PACKAGES: &str = "openai \"jsonschema[format-nongpl]\" requests tzdata";
const CLIENT: &str = include_str!("template/client.py");

/// `database` is SQL that rebuilds the lab's database, if it uses one.
pub fn script(work: &Work, database: &str) -> String {
    let cells: Vec<String> =
        cells(work, database).iter().map(|(title, code)| format!("# %% {title}\n{code}\n")).collect();
    let head = format!("# A lab from Glassloop, for Python 3.11 or later. First: pip install {PACKAGES}");
    format!("{head}\n# {}\n\n{}", key_note(work), cells.join("\n\n"))
}

pub fn notebook(work: &Work, database: &str) -> String {
    let cell = |kind: &str, source: &str| object! {"cell_type": kind, "metadata": object! {}, "source": source};
    let mut list = vec![cell(
        "markdown",
        &format!("# A lab from Glassloop\n\nFirst: `%pip install {PACKAGES}`\n\n{}", key_note(work)),
    )];
    for (title, code) in cells(work, database) {
        let mut code = cell("code", &code);
        code.set("execution_count", Value::Null);
        code.set("outputs", Value::Array(Vec::new()));
        list.extend([cell("markdown", &format!("## {title}")), code]);
    }
    let kernel = object! {"name": "python3", "display_name": "Python 3", "language": "python"};
    json::pretty(
        &object! {"cells": list, "metadata": object! {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4},
    )
}

/// Anthropic and Gemini both take the OpenAI SDK at an address of their own.
pub fn chat_url(model: &Model) -> String {
    model.url(if model.protocol == Protocol::Gemini { "/openai" } else { "" })
}

fn model(work: &Work) -> Model {
    work.lab.model.clone().unwrap_or_default()
}

fn key_note(work: &Work) -> String {
    let model = model(work);
    let name = if model.name.is_empty() { "must name the model" } else { "can name another model" };
    format!("The key comes from the environment variable {}. LLM_MODEL {name}.", key_variable(&model))
}

/// Each is a heading, and the code under it.
fn cells(work: &Work, database: &str) -> Vec<(&'static str, String)> {
    let (settings, model) = (work.settings(), model(work));
    let is_own_loop = !settings.lab.own_loop.trim().is_empty();
    let uses_responses = model.protocol == Protocol::OpenaiResponses && !is_own_loop;
    let mut source = Source::default();

    source.begin("Settings");
    source.code(&constants(&settings, &model, is_own_loop, uses_responses));

    python_tools::add(&mut source, work, &settings.tools, database);

    source.begin("Requests");
    source.code(&request_tables(&model));
    source.piece(CLIENT);
    source.piece(if uses_responses { include_str!("template/responses.py") } else { include_str!("template/chat.py") });

    if is_own_loop {
        source.begin("What the page gives your loop");
        source.piece(include_str!("template/own_loop.py"));
        source.begin("Your loop");
        let tools = if settings.lab.call_style == CallStyle::React { "[ACT]" } else { "TOOLS" };
        source.code(&format!("YOUR_LOOP = {}\n\nrun_your_loop({tools})", code_literal(&settings.lab.own_loop)));
    } else {
        let (style, piece) = match settings.lab.call_style {
            CallStyle::Native => ("native", include_str!("template/native.py")),
            CallStyle::Text => ("text", include_str!("template/text.py")),
            CallStyle::React => ("react", include_str!("template/react.py")),
        };
        source.begin("The loop");
        source.piece(piece);
        source.piece(include_str!("template/conversation.py"));
        source.code(&format!("converse(run_{style}, ask_{})", if uses_responses { "responses" } else { "chat" }));
    }
    source.cells()
}

fn constants(settings: &Settings, model: &Model, is_own_loop: bool, uses_responses: bool) -> String {
    let lab = &settings.lab;
    let as_sent = |id| settings.tools.iter().find(|tool| tool.id() == id).map_or(id, |tool| tool.name.as_str());
    let parallel = if lab.call_style == CallStyle::React { Some(false) } else { lab.parallel_tool_calls };
    let options = object! {
        "temperature": lab.temperature.clone(),
        "parallel_tool_calls": parallel.filter(|_| !is_own_loop),
        "max_tokens": lab.max_tokens.filter(|_| !uses_responses),
        "max_output_tokens": lab.max_tokens.filter(|_| uses_responses),
    };
    let mut constants = vec![
        ("BASE_URL", chat_url(model).into()),
        ("KEY_VARIABLE", key_variable(model).into()),
        ("NEEDS_KEY", model.provider().is_hosted().into()),
        // A student's loop is given the lab's own words, and describes its tools itself.
        ("SYSTEM", if is_own_loop { lab.system.trim().into() } else { settings.system_prompt().into() }),
        ("PROMPTS", lab.messages().collect()),
        ("KEEP_HISTORY", lab.history.into()),
        ("MAX_TURNS", lab.max_turns.into()),
        ("TOOL_SECONDS", lab.tool_timeout.into()),
        ("TOOL_CHOICE", lab.tool_choice.as_deref().map(as_sent).into()),
        ("OPTIONS", options),
        ("TOOLS", settings.tools.iter().map(protocol::declare).collect()),
    ];
    if lab.call_style == CallStyle::React {
        constants.push(("ACT", protocol::declare(&react::act(lab, &settings.tools))));
        constants.push(("REMINDER", react::REMINDER.into()));
    }
    // No name is made up for a lab that has none, because names expire.
    let name = if model.name.is_empty() { String::new() } else { format!(", {}", json::write(&model.name)) };
    format!("MODEL = os.environ.get(\"LLM_MODEL\"{name})\n{}", assignments(&constants))
}

/// The page's own tables, so that both treat a server alike.
fn request_tables(model: &Model) -> String {
    let is_applied = |quirk: &Value| CLIENT.contains(&json::write(quirk));
    let quirks = model.provider().quirks.iter().map(json::to_value).filter(is_applied);
    let remedies = REMEDIES
        .iter()
        .map(|(words, quirk, remedy)| Value::from([(*words).into(), json::to_value(quirk), (*remedy).into()]))
        .filter(|remedy| is_applied(&remedy[1]));
    let endings = ENDINGS.iter().map(|(ending, words)| (json::to_value(ending).plain(), *words));
    assignments(&[("QUIRKS", quirks.collect()), ("REMEDIES", remedies.collect()), ("ENDINGS", endings.collect())])
}
