//! The experiment's view, and its buttons.

mod running;

pub use running::start;

use super::{experiment_form, experiment_results};
use crate::browser::{host_of, in_tab};
use crate::insight::experiment::Plan;
use crate::run::Source;
use crate::ui::app::App;
use crate::ui::widgets::*;
use leptos::prelude::*;
use std::collections::BTreeSet;

pub fn view(app: App) -> AnyView {
    let is_new = app.work.with(|work| work.lab.variant.is_empty() && work.lab.questions.is_empty());
    let form =
        fold_from(is_new, "more", span("", "Questions, variants and checks"), move || experiment_form::view(app));
    all([form, controls(app), experiment_results::view(app)])
}

pub fn controls(app: App) -> AnyView {
    let problem = RwSignal::new(String::new());
    let plan = move || Plan::of(&app.work.read().lab);
    let is_running = move || app.experiment_task.read().is_some();
    let urls = move || -> Vec<String> {
        let models = plan().into_iter().flat_map(|plan| plan.variants).filter_map(|(_, lab)| lab.model);
        models
            .filter(|model| !model.is_in_tab())
            .map(|model| model.base_url)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    };
    let cost = move || match plan() {
        _ if app.work.read().source != Source::Model => {
            paragraph("note", "An experiment needs a real model. Choose \"A model\" under \"Who answers\".")
        }
        Ok(plan) => all([
            paragraph("title", &plan.cost()),
            when(!urls().is_empty(), || {
                hint(&format!("Sends to {}.", urls().iter().map(|url| host_of(url)).collect::<Vec<_>>().join(" and ")))
            }),
            plan.twins().map_or_else(nothing, |[one, other]| {
                paragraph("note", &format!("{one} and {other} have the same settings."))
            }),
            live(move || hint(&in_tab::progress().read())),
        ]),
        Err(reason) => paragraph("note", &reason),
    };
    let other_key = move |url: String| {
        let (label, own) = (format!("Key for {}", host_of(&url)), url.clone());
        Field { is_secret: true, ..Field::new(&label) }
            .view(move || app.keys.typed(&url), move |typed| app.keys.set(&own, &typed))
    };
    let start = move || problem.set(start(app, problem).err().unwrap_or_default());
    let go_on = move || problem.set(running::go_on(app, problem).err().unwrap_or_default());
    let is_unfinished = Memo::new(move |_| app.experiment.read().is_unfinished());
    let continue_button = move || button_if("Continue the experiment", "primary", move || !is_running(), go_on);
    let choice = || hint("Continue keeps the finished runs, and sends the others. Start sends them all again.");
    let is_waiting = move || is_running() && app.experiment.read().progress.is_waiting;
    let waiting = || {
        paragraph("notice", "The server limits how often it can be asked. The experiment waits, and goes on by itself.")
    };
    all([
        live(cost),
        each(move || urls().into_iter().filter(|url| *url != app.model().base_url).collect(), other_key),
        alert(move || problem.get()),
        group(
            "row starts",
            [
                show(move || is_unfinished.get(), continue_button),
                button_if("Start the experiment", "primary", move || !is_running(), start),
                button_if("Stop the experiment", "", is_running, move || app.stop_experiment()),
            ],
        ),
        show(move || is_unfinished.get() && !is_running(), choice),
        announced(show(is_waiting, waiting)),
    ])
}
