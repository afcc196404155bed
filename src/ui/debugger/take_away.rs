//! Exports.

use crate::browser::{files, keys, time};
use crate::export::{self, python};
use crate::run::Item;
use crate::tools::sql;
use crate::ui::app::App;
use crate::ui::widgets::*;
use crate::work::Work;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

#[derive(Clone, Copy)]
pub enum Export {
    Script,
    Notebook,
    Markdown,
}

pub fn download(app: App, export: Export) {
    spawn_local(async move { app.report(write(app, export).await) });
}

async fn write(app: App, export: Export) -> Result<(), String> {
    let mut work = app.work.get_untracked();
    let (extension, write): (_, fn(&Work, &str) -> String) = match export {
        Export::Script => ("py", python::script),
        Export::Notebook => ("ipynb", python::notebook),
        Export::Markdown => {
            let run = app.driver.run.read_untracked();
            let date = run.log().first().map(|first| time::moment(first.at)).unwrap_or_default();
            return files::download(&work.lab.title, "md", &keys::blanked(&export::markdown(&run, &date)));
        }
    };
    let model = work.lab.model.clone().unwrap_or_default();
    model.check_url()?;
    if model.is_in_tab() {
        return Err("Python cannot reach the model in this tab. Choose a server, such as Ollama, first.".into());
    }
    app.driver.toolbox.survey(&mut work).await?;
    let has_sql = work.lab.tools.iter().any(|id| id == sql::TOOL.name);
    let database = if has_sql { app.driver.toolbox.dump_database(&work).await? } else { String::new() };
    files::download(&work.lab.title, extension, &keys::blanked(&write(&work, &database)))
}

/// The request in this row.
pub fn curl(app: App, row: usize) -> AnyView {
    let run = app.driver.run.read();
    let Some((Item::Request { request, .. }, settings)) = run.rows().get(row).map(|row| (&row.item, &row.settings))
    else {
        return nothing();
    };
    let mut body = run.request_body(row);
    let (mut model, mut url) = (settings.model(), request.url.clone());
    // No server got a script's or a person's request, so it is addressed to the chosen model's Chat Completions.
    if url.is_empty() {
        let chosen = app.model();
        url = python::chat_url(&chosen) + "/chat/completions";
        model.name = chosen.name;
        crate::json::Json::set(&mut body, "model", model.name.as_str().into());
    }
    all([hint("The key comes from the environment."), code(export::curl(&model, &url, &body))])
}
