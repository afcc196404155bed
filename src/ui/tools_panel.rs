//! The list of tools, each with its switch. The lab's own come first, and the rest are folded away.

use super::app::App;
use super::widgets::*;
use super::{tool_definition, tool_details};
use crate::lab::CallStyle;
use crate::run::react;
use crate::tools::{Runs, ToolSpec, samples, toolset};
use crate::{json, on_demand};
use leptos::prelude::*;

/// How many built-in tools are in view when the lab names none.
const FIRST_TOOLS: usize = 4;

/// A tool in the list. Its kind is part of its identity, since a function may share a built-in tool's name.
#[derive(Clone, Copy)]
pub struct Listed {
    pub app: App,
    /// Before the lab's rewording.
    pub tool: Memo<ToolSpec>,
    /// Its entry in the lab's `tool` table when it joined the list.
    pub first_entry: StoredValue<json::Value>,
}

impl Listed {
    pub fn id(self) -> String {
        self.tool.read().name.clone()
    }

    pub fn reworded(self) -> ToolSpec {
        toolset::reworded(&self.app.work.read().lab, &self.tool.read())
    }
}

pub fn view(app: App) -> AnyView {
    let tools = Memo::new(move |_| {
        let work = app.work.read();
        toolset::available(
            &work.lab,
            &toolset::Found { has_tavily_key: work.searches_with_tavily(), ..work.found.clone() },
        )
    });
    let is_in_view = move |position: usize, tool: &ToolSpec| {
        let own = &app.work.read().original;
        let is_bare = own.tools.is_empty() && own.python.is_empty() && own.tool == crate::object! {};
        tool.runs != Runs::BuiltIn || own.tools.contains(&tool.name) || is_bare && position < FIRST_TOOLS
    };
    let keys = move |in_view: bool| {
        let tools = tools.read();
        tools
            .iter()
            .enumerate()
            .filter(|(position, tool)| is_in_view(*position, tool) == in_view)
            .map(|(_, tool)| key(tool))
            .collect::<Vec<_>>()
    };
    let list = move |in_view| {
        each(
            move || keys(in_view),
            move |own| {
                // A tool that has just gone is still read once, before its row is taken down.
                let find = move |last: Option<&ToolSpec>| {
                    tools.read().iter().find(|tool| key(tool) == own).or(last).cloned().unwrap_or_default()
                };
                let tool = Memo::new(find);
                row(Listed {
                    app,
                    tool,
                    first_entry: StoredValue::new(app.work.read().lab.tool[&tool.read().name].clone()),
                })
            },
        )
    };
    let more_tools = move || {
        let on = keys(false).iter().filter(|key| app.work.read().lab.tools.contains(key)).count();
        span("", &if on == 0 { "More tools".into() } else { format!("More tools ({on} on)") })
    };
    let samples = move || {
        let text = format!("The weather tools give made-up samples for {}.", samples::DATE);
        group(
            "notice",
            [
                paragraph("", &text),
                button("Use live weather", "", move || app.edit(|work| work.sample_weather = false)),
            ],
        )
    };
    group(
        "panel",
        [
            heading("Tools"),
            list(true),
            show(move || app.work.read().sample_weather, samples),
            fold("more", live(more_tools), move || group("stack", [list(false)])),
            more("Pause before tools run", move || crate::panel!(panels, super::settings_panel::tool_approval, app)),
            more("Define a tool without code", move || crate::panel!(panels, tool_definition::create, app)),
        ],
    )
}

fn key(tool: &ToolSpec) -> String {
    let kind = match tool.runs {
        Runs::BuiltIn => "",
        Runs::Python => " python",
        Runs::FixedText(_) | Runs::Person => " defined",
    };
    format!("{}{kind}", tool.name)
}

fn row(listed: Listed) -> AnyView {
    let Listed { app, tool, .. } = listed;
    let is_on = move || toolset::is_on(&app.work.read().lab, &tool.read());
    let switch = move || {
        toggle(Toggle::Switch, &listed.reworded().name, is_on, move |on| {
            app.edit(|work| work.lab.switch_tool(&tool.read(), on))
        })
    };
    let remark = move || {
        let (work, tool) = (app.work.read(), tool.read());
        let is_replaced = || work.settings().tools.iter().any(|own| own.id() == tool.name && own.runs != tool.runs);
        if !is_on() {
            ""
        } else if is_replaced() {
            "Not offered: your own tool of this name replaces it."
        } else if work.lab.call_style == CallStyle::React && react::sole_parameter(&listed.reworded()).is_none() {
            "Not offered: the react style takes only tools with one argument, and has its own finish."
        } else {
            ""
        }
    };
    let about = move || {
        let kind = match tool.read().runs {
            Runs::BuiltIn => "",
            Runs::Python => "Python. ",
            Runs::FixedText(_) => "Fixed text. ",
            Runs::Person => "You type its result. ",
        };
        hint(&format!(
            "{kind}{}",
            crate::words::excerpt(listed.reworded().description.lines().next().unwrap_or(""), 200)
        ))
    };
    let details =
        move || deferred(on_demand!(panels, fn(Listed) -> AnyView, tool_details::view), move |view| view(listed));
    group(
        "tool",
        [
            keyed(move || json::write(&listed.reworded().name), switch),
            live(about),
            live(move || paragraph("note", remark())),
            fold("more try", all([span("", "Try it"), span("unseen", &format!(": {}", listed.id()))]), details),
        ],
    )
}
