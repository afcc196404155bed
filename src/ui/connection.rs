//! "Test connection", and the explanation of a failure that it shares with the timeline.

use super::app::App;
use super::widgets::*;
use crate::browser::model::Endpoint;
use crate::browser::{origin_of, site, time};
use crate::protocol::{Failure, Model, Prompt, advise};
use crate::words::{duration, excerpt, fingerprint};
use leptos::prelude::*;
use std::rc::Rc;
use wasm_bindgen_futures::spawn_local;

#[derive(Clone)]
enum Outcome {
    Note(String),
    Works(String),
    Fails(Failure),
}

pub fn test(app: App) -> AnyView {
    // With the model and the key that it is about, since it is shown only while those are chosen.
    let outcome = RwSignal::new(None::<((Model, String), Outcome)>);
    let chosen = move || (app.model(), fingerprint(app.keys.get(&app.model().base_url).reveal()));
    let start = move || {
        let tested = chosen();
        let report = move |news| drop(outcome.try_set(Some((tested.clone(), news))));
        match app.endpoint(true) {
            Err(missing) => report(Outcome::Note(missing)),
            Ok(endpoint) => {
                report(Outcome::Note("Asking the model for the word \"ready\"…".into()));
                let timeout = app.work.read().lab.reply_timeout;
                spawn_local(async move { report(ask_for_ready(endpoint, timeout).await) });
            }
        }
    };
    let shown = live(move || match outcome.get().filter(|(tested, _)| *tested == chosen()) {
        None => nothing(),
        Some((_, Outcome::Note(text))) => hint(&text),
        Some((_, Outcome::Works(text))) => paragraph("success", &text),
        Some(((model, _), Outcome::Fails(failure))) => group("card failure", [explanation(&failure, &model)]),
    });
    all([button("Test connection", "", start), announced(shown)])
}

async fn ask_for_ready(endpoint: Endpoint, timeout: f64) -> Outcome {
    let mut prompt = Prompt::plain(&endpoint.model, "Reply with the one word: ready");
    let start = time::now();
    loop {
        match endpoint.ask(&prompt.body().to_string(), timeout, Rc::new(drop)).await {
            Ok((content, _)) => {
                let (said, took) = (excerpt(content.text.trim(), 60), duration(time::since(start).into()));
                return Outcome::Works(format!("Connected. The model said \"{said}\" in {took}."));
            }
            Err(failure) => match prompt.remedy_for(&failure) {
                Some(quirk) => prompt.quirks.push(quirk),
                None => return Outcome::Fails(endpoint.diagnose(failure).await),
            },
        }
    }
}

/// The likely cause, the server's own words, and the fix.
pub fn explanation(failure: &Failure, model: &Model) -> AnyView {
    let advice = advise(failure.cause, model, &origin_of(&site()));
    let commands = advice.commands.into_iter().flat_map(|(label, command)| [hint(label), code(command)]);
    all([
        paragraph("cause", advice.cause),
        paragraph("plain", &server_words(failure)),
        paragraph("", &advice.fix),
        all(commands),
    ])
}

pub fn server_words(failure: &Failure) -> String {
    match failure.status {
        Some(status @ 300..) => format!("HTTP {status}: {}", failure.message),
        _ => failure.message.clone(),
    }
}
