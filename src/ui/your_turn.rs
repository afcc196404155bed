//! "You are the model": the request as a model would get it, and a form for the reply.

use super::app::App;
use super::schema_form;
use super::widgets::*;
use crate::json::{self, Json, Value};
use crate::protocol::Call;
use crate::tools::ToolSpec;
use leptos::prelude::*;

pub fn view(app: App) -> AnyView {
    let body = Memo::new(move |_| {
        let mut run = app.driver.run.get();
        // On a copy: settings enter the log only when the reply is sent.
        run.configure(0, &app.work.read().settings()).ok();
        json::pretty(&run.next_body())
    });
    let text = Field { rows: 2, placeholder: "Answer in words, or ask for a tool below", ..Field::new("Your reply") };
    let names = move || app.work.read().reply.calls.iter().map(|call| format!("{} ", call.name)).collect::<String>();
    let forms = move || {
        all(app.work.get().reply.calls.iter().enumerate().map(|(position, call)| call_form(app, position, call)))
    };
    let offers = move || {
        group(
            "row",
            offered(app).into_iter().map(|tool| {
                let call = Call::new("", &tool.name, "{}".into());
                button(&format!("Ask for {}", tool.name), "", move || {
                    app.edit(|work| work.reply.calls.push(call.clone()))
                })
            }),
        )
    };
    group(
        "card model your-turn",
        [
            group("head", [span("role", "Assistant"), span("badge", "Your turn")]),
            hint("This is all that a model would know. It cannot run anything: it can only write."),
            live(move || request(&json::parse(&body.read()).unwrap_or_default())),
            more("The exact request", move || live(move || code(body.get()))),
            text.view(
                move || app.work.read().reply.text.clone(),
                move |typed| app.edit(|work| work.reply.text = typed),
            ),
            keyed(move || format!("{} {}", app.generation.get(), names()), forms),
            keyed(move || json::write(&offered(app)), offers),
            group("row", [button("Send reply", "primary", move || app.send_reply())]),
        ],
    )
}

fn offered(app: App) -> Vec<ToolSpec> {
    app.work.read().settings().tools_sent()
}

fn request(body: &Value) -> AnyView {
    let tools = body["tools"].items().iter().map(|tool| {
        let tool = &tool["function"];
        let names: Vec<&str> = tool["parameters"]["properties"].fields().map(|(name, _)| name.as_str()).collect();
        format!("{}({}): {}", tool["name"].text(), names.join(", "), tool["description"].text())
    });
    let extras = [("tools", tools.collect::<Vec<_>>().join("\n")), ("tool_choice", body["tool_choice"].plain())];
    let extras = extras
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(name, text)| crate::object! {"role": name, "content": text});
    super::timeline::own_loop::messages(&body["messages"].items().iter().cloned().chain(extras).collect::<Vec<_>>())
}

fn call_form(app: App, position: usize, call: &Call) -> AnyView {
    let arguments = RwSignal::new(call.arguments.clone());
    Effect::new(move || {
        let typed = arguments.get();
        app.edit(|work| work.reply.calls.get_mut(position).map_or((), |call| call.arguments = typed));
    });
    let tool = offered(app).into_iter().find(|tool| tool.name == call.name).unwrap_or_default();
    let remove = button("Remove", "quiet", move || app.edit(|work| drop(work.reply.calls.remove(position))));
    group("draft-call", [group("head", [span("name", &call.name), remove]), schema_form::view(tool, arguments)])
}
