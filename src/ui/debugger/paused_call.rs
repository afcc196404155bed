//! A call that is not yet executed: run it, change it, refuse it, type its result, or do the program's job by hand.

use crate::browser::{keys, time};
use crate::lab::RunTools;
use crate::run::Author;
use crate::tools::ToolResult;
use crate::ui::app::App;
use crate::ui::schema_form;
use crate::ui::widgets::*;
use crate::words::count;
use crate::work::CallDraft;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

/// `call` is its position in the last reply.
pub fn view(app: App, call: usize) -> AnyView {
    let is_by_hand = move || app.work.read().lab.run_tools == RunTools::ByHand;
    keyed(move || is_by_hand().to_string(), move || if is_by_hand() { by_hand(app, call) } else { choices(app, call) })
}

/// Runs the call with the tools as they are set now, and logs nothing of it.
async fn execute(app: App, call: usize) -> Result<(Author, ToolResult), String> {
    let mut work = app.work.get_untracked();
    app.driver.toolbox.survey(&mut work).await?;
    app.driver.run.write().configure(time::now(), &work.settings())?;
    let job = app.driver.run.read_untracked().job(call).ok_or("No call is waiting.")?;
    Ok(match job {
        Ok(job) => {
            let result = app.driver.toolbox.run_for_model(&job, &work).await?;
            (Author::of(&job.tool, &result), result)
        }
        Err(result) => (Author::Program, result),
    })
}

fn choices(app: App, call: usize) -> AnyView {
    let run = app.driver.run;
    let asked = run.read().last_turn().and_then(|(_, turn)| turn.calls().nth(call)).map(|(asked, _)| asked);
    let asked = StoredValue::new(asked.unwrap_or_default());
    let draft = move || app.work.read().call_draft(&asked.read_value().id);
    let set_draft = move |draft: CallDraft| app.edit(|work| work.set_call_draft(draft));
    let has_arguments = move || draft().arguments.is_some_and(|typed| typed != asked.read_value().arguments);
    let has_result = move || !draft().result.trim().is_empty();
    let run_it = move || {
        let is_answered = has_result();
        if let Err(obstacle) = app.apply_drafts(Some(&asked.get_value().id)) {
            return app.obstacle.set(obstacle);
        }
        if is_answered {
            return;
        }
        app.driver.start(Box::pin(async move {
            match execute(app, call).await {
                Ok((author, result)) => run.write().result(time::now(), call, author, result),
                Err(obstacle) => app.obstacle.set(obstacle),
            }
        }));
    };
    let change = move || {
        let tools = run.read().settings().tools_sent();
        let tool = tools.into_iter().find(|tool| tool.name == asked.read_value().name).unwrap_or_default();
        let arguments = RwSignal::new(draft().arguments.unwrap_or(asked.get_value().arguments));
        Effect::new(move |first: Option<()>| {
            let typed = arguments.get();
            if first.is_some() {
                untrack(|| set_draft(CallDraft { arguments: Some(typed), ..draft() }));
            }
        });
        let keep = move || {
            let outcome = run.write().apply_draft(time::now(), &CallDraft { result: String::new(), ..draft() });
            app.report(outcome);
        };
        group("stack", [schema_form::view(tool, arguments), button("Keep these arguments", "", keep)])
    };
    let type_it = move || {
        let send = move || {
            // A blank result is used only when this very button asks for it.
            let is_blank = !has_result();
            app.report(app.apply_drafts(Some(&asked.get_value().id)));
            if is_blank {
                run.write().result(time::now(), call, Author::Person, ToolResult::by_person(""));
            }
        };
        let field = Field { rows: 2, ..Field::new("Your result") }
            .view(move || draft().result, move |result| set_draft(CallDraft { result, ..draft() }));
        group("stack", [field, button("Use this result", "", send)])
    };
    let outlook = move || match (has_result(), has_arguments()) {
        (true, _) => hint("Your result will be used, and the tool will not run."),
        (false, true) => hint("It will run with your arguments."),
        (false, false) => nothing(),
    };
    all([
        group(
            "row",
            [button("Execute it", "", run_it), button("Refuse it", "", move || run.write().refuse(time::now(), call))],
        ),
        fold_from(has_arguments(), "more", span("", "Change its arguments"), change),
        fold_from(has_result(), "more", span("", "Type the result yourself"), type_it),
        live(outlook),
    ])
}

fn by_hand(app: App, call: usize) -> AnyView {
    let real = RwSignal::new(None::<ToolResult>);
    let [role, id, content, problem] = [(); 4].map(|()| RwSignal::new(String::new()));
    let run_it = move || {
        spawn_local(async move {
            match execute(app, call).await {
                Ok((_, result)) => drop(real.try_set(Some(result))),
                Err(reason) => drop(problem.try_set(reason)),
            }
        });
    };
    let output = live(move || {
        real.get().map_or_else(nothing, |result| {
            let (text, size) = (result.content.clone(), count(result.content.chars().count(), "character"));
            all([
                hint(&format!("The tool gave {size}. The model has not seen them.")),
                code(result.content),
                button("Use it as the content", "quiet", move || content.set(text.clone())),
            ])
        })
    });
    let add = move || {
        let content = keys::blanked_if_any(content.get()).unwrap_or(content.get());
        let outcome = app.driver.run.write().compose(time::now(), call, [&role.get(), &id.get(), &content], real.get());
        problem.set(outcome.err().unwrap_or_default());
    };
    let roles =
        options(&[("", ""), ("system", "system"), ("user", "user"), ("assistant", "assistant"), ("tool", "tool")]);
    group(
        "stack",
        [
            button("1. Execute the tool", "", run_it),
            announced(output),
            paragraph("title", "2. Write the message"),
            select("Role", roles, move || role.get(), move |chosen| role.set(chosen)),
            Field::new("Call id").view(move || id.get(), move |typed| id.set(typed)),
            Field { rows: 2, ..Field::new("Content") }.view(move || content.get(), move |typed| content.set(typed)),
            alert(move || problem.get()),
            button("Add the message", "", add),
        ],
    )
}
