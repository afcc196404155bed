//! Opens messages that are pasted in from a notebook.

use crate::browser::time;
use crate::json::Value;
use crate::run::Run;
use crate::ui::app::App;
use crate::ui::widgets::*;
use crate::work::Work;
use leptos::prelude::*;

pub fn view(app: App) -> AnyView {
    let [text, problem] = [(); 2].map(|()| RwSignal::new(String::new()));
    // Empty until the text is known to hold several lists.
    let (lists, chosen) = (RwSignal::new(Vec::<(String, Value)>::new()), RwSignal::new(0));
    let open_list = move |list: &Value| {
        let run = Run::from_list(time::now(), list)?;
        app.open(Work { source_print: app.work.get().source_print, is_recording: false, ..Work::from_run(&run) }, run);
        Ok::<(), String>(())
    };
    let open = move || {
        problem.set(String::new());
        let offered = lists.read().get(chosen.get()).map(|(_, list)| list.clone());
        let outcome = match offered {
            Some(list) => open_list(&list),
            None => Run::lists_in(&text.get()).and_then(|found| {
                if let [(_, only)] = &found[..] {
                    return open_list(only);
                }
                lists.set(found);
                Ok(())
            }),
        };
        if let Err(reason) = outcome {
            problem.set(format!("Cannot open these messages. {reason}"));
        }
    };
    let type_in = move |typed| {
        text.set(typed);
        lists.set(Vec::new());
        chosen.set(0);
    };
    let choice = move || {
        let lists = lists.read();
        let titles = lists.iter().enumerate().map(|(at, (title, _))| (at.to_string(), format!("{}. {title}", at + 1)));
        let choose = move |at: String| chosen.set(at.parse().unwrap_or(0));
        when(!lists.is_empty(), || {
            group(
                "stack",
                [
                    paragraph(
                        "note",
                        &format!("There are {} lists here. Choose one, and press the button again.", lists.len()),
                    ),
                    select("List to open", titles.collect(), move || chosen.get().to_string(), choose),
                ],
            )
        })
    };
    let field = Field {
        rows: 12,
        placeholder: "[{\"role\": \"user\", \"content\": \"…\"}, …]",
        ..Field::new("A messages list")
    };
    all([
        group("console", [field.view(move || text.get(), type_in)]),
        hint("From OpenAI, Anthropic or LangChain, as JSON or as a notebook prints it. Nothing in it runs or is sent."),
        announced(live(choice)),
        alert(move || problem.get()),
        button("Open as a timeline", "primary", open),
    ])
}
