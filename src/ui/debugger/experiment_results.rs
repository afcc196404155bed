//! An experiment's grid: a row for each question and a column for each variant.

use super::experiment_store;
use crate::browser::time;
use crate::insight::experiment::{Experiment, Outcome, Summary};
use crate::run::Run;
use crate::ui::app::{App, Place};
use crate::ui::timeline;
use crate::ui::widgets::*;
use crate::words::{count, duration, excerpt};
use crate::work::Work;
use leptos::prelude::*;
use std::collections::BTreeMap;
use wasm_bindgen_futures::spawn_local;

const SHOWN_ANSWERS: usize = 5;

pub fn view(app: App) -> AnyView {
    let (experiment, saved) = (app.experiment, RwSignal::new(Vec::<Experiment>::new()));
    let is_idle = move || app.experiment_task.read().is_none();
    let refresh = move || {
        spawn_local(async move {
            let list = experiment_store::list(app).await;
            if experiment.read_untracked().trials.is_empty() {
                experiment.set(list.first().cloned().unwrap_or_default());
            }
            saved.try_set(list);
        });
    };
    Effect::new(move |_: Option<()>| is_idle().then(refresh).unwrap_or(()));
    let earlier = move || {
        // Two that began in the same minute differ only by their number.
        let choice = |(own, number): (&Experiment, usize)| {
            (own.id.clone(), format!("{number}. {} · {}", time::moment(own.started), count(own.trials.len(), "run")))
        };
        let choices = saved.read().iter().zip((1..=saved.read().len()).rev()).map(choice).collect();
        let choose = move |id: String| {
            saved.read().iter().find(|own| own.id == id).map_or((), |own| experiment.set(own.clone()))
        };
        when(is_idle() && saved.read().len() > 1, || {
            select("Results of", choices, move || experiment.read().id.clone(), choose)
        })
    };
    let delete = move || {
        spawn_local(async move {
            experiment_store::delete_shown(app).await;
            refresh();
        });
    };
    let results = move || {
        let shown = experiment.read_untracked();
        let (total, board) = (shown.trials.len(), Board::of(app));
        let progress = view! {
            <progress aria-label="Runs done" max=total.to_string() value=move || board.done.get().to_string() />
        };
        let done = live(move || span("", &format!("{} of {total} runs done", board.done.get())));
        let export = move || {
            app.download(&format!("{} experiment", app.work.read().lab.title), "csv", Ok(experiment.read().to_csv()))
        };
        let opened = RwSignal::new(None);
        let run = move || opened.get().map_or_else(nothing, |(number, run)| opened_run(app, number, run));
        when(total > 0, || {
            all([
                group("head", [progress.into_any(), done]),
                paragraph("notice", &shown.recording),
                grid(app, board, opened),
                keyed(move || format!("{:?}", opened.read().as_ref().map(|(number, _)| *number)), run),
                group(
                    "row",
                    [
                        button("Download as CSV", "", export),
                        show(is_idle, move || confirmed("Delete these results", "Delete for good", delete)),
                    ],
                ),
            ])
        })
    };
    all([live(earlier), keyed(move || identity(&experiment.read()), results)])
}

/// While this stays the same, the experiment only gains outcomes.
fn identity(experiment: &Experiment) -> String {
    format!("{} {}", experiment.id, experiment.progress.session)
}

/// The run that is shown under the grid, with its number.
type Opened = RwSignal<Option<(usize, Run)>>;

/// What the grid shows, with a signal for each run and each cell. So a run that ends redraws only its own parts.
#[derive(Clone, Copy)]
struct Board {
    done: RwSignal<usize>,
    outcomes: StoredValue<Vec<RwSignal<Option<Outcome>>>>,
    /// By variant and question.
    cells: StoredValue<BTreeMap<(usize, usize), Cell>>,
}

#[derive(Clone, Default)]
struct Cell {
    summary: RwSignal<Summary>,
    /// Each trial's number, and which repeat it is.
    trials: Vec<(usize, usize)>,
}

impl Board {
    fn of(app: App) -> Self {
        let experiment = app.experiment.read_untracked();
        let mut cells = BTreeMap::<_, Cell>::new();
        for (number, trial) in experiment.trials.iter().enumerate() {
            cells.entry((trial.variant, trial.question)).or_default().trials.push((number, trial.repeat));
        }
        let board = Self {
            done: RwSignal::new(0),
            outcomes: StoredValue::new(experiment.trials.iter().map(|_| RwSignal::new(None)).collect()),
            cells: StoredValue::new(cells),
        };
        for number in 0..experiment.trials.len() {
            board.add(&experiment, number);
        }
        let (own, at_first) = (identity(&experiment), experiment.progress.ended.len());
        Effect::new(move |drawn: Option<usize>| {
            let (experiment, drawn) = (app.experiment.read(), drawn.unwrap_or(at_first));
            if identity(&experiment) != own {
                return drawn;
            }
            for number in experiment.progress.ended.iter().skip(drawn) {
                board.add(&experiment, *number);
            }
            experiment.progress.ended.len()
        });
        board
    }

    fn add(self, experiment: &Experiment, number: usize) {
        let trial = &experiment.trials[number];
        let Some(outcome) = &trial.outcome else { return };
        self.done.update(|done| *done += 1);
        self.outcomes.read_value()[number].set(Some(outcome.clone()));
        if let Some(cell) = self.cells.read_value().get(&(trial.variant, trial.question)) {
            cell.summary.write().add(outcome);
        }
    }
}

fn grid(app: App, board: Board, opened: Opened) -> AnyView {
    let experiment = app.experiment.read_untracked();
    let cell = |variant, question| {
        let Cell { summary, trials } = board.cells.read_value().get(&(variant, question)).cloned().unwrap_or_default();
        let is_repeated = trials.len() > 1;
        let runs = trials.into_iter().map(|(number, repeat)| {
            let outcome = board.outcomes.read_value()[number];
            live(move || {
                outcome.read().as_ref().map_or_else(nothing, |own| run_button(app, opened, number, repeat, own))
            })
        });
        table_cell("", all([group("row", runs), live(move || figures(&summary.read(), is_repeated))]))
    };
    let row = |(question, text): (usize, &String)| {
        let cells = (0..experiment.variants.len()).map(|variant| cell(variant, question));
        table_row([table_cell("question", span("", text))].into_iter().chain(cells))
    };
    group(
        "grid",
        [data_table(
            ["Question".into()].into_iter().chain(experiment.variants.clone()),
            all(experiment.questions.iter().enumerate().map(row)),
        )],
    )
}

fn figures(summary: &Summary, is_repeated: bool) -> AnyView {
    let tally = |title: String, list: &[(String, usize)]| {
        let lines = list
            .iter()
            .take(SHOWN_ANSWERS)
            .map(|(text, times)| paragraph("", &format!("{times}× {}", excerpt(text, 140))));
        all([paragraph("who", &title), all(lines)])
    };
    let about = if summary.is_estimate { "about " } else { "" };
    let cost = format!("{about}{} tokens, {}", summary.mean_tokens(), duration(summary.mean_ms()));
    all([
        all(summary.endings.iter().take(SHOWN_ANSWERS).map(|status| hint(&format!("! {}", excerpt(status, 140))))),
        when(summary.scored > 0, || paragraph("title", &format!("{} of {} pass", summary.passed, summary.scored))),
        when(!summary.sequences.is_empty(), || {
            // One run has nothing to count.
            if !is_repeated {
                let answer = summary.answers.first().map(|(text, _)| excerpt(text, 400)).unwrap_or_default();
                return all([paragraph("", &answer), hint(&format!("{} · {cost}", summary.sequences[0].0))]);
            }
            all([
                tally(count(summary.answers.len(), "distinct answer"), &summary.answers),
                tally(count(summary.sequences.len(), "tool sequence"), &summary.sequences),
                hint(&format!("Mean: {cost}")),
            ])
        }),
    ])
}

fn run_button(app: App, opened: Opened, number: usize, repeat: usize, outcome: &Outcome) -> AnyView {
    let (class, verdict) = match outcome.passed {
        Some(true) => ("trial passed", " ✓"),
        Some(false) => ("trial failed", " ✗"),
        None if outcome.answer.is_none() => ("trial failed", " !"),
        None => ("trial", ""),
    };
    let open = move || {
        spawn_local(async move {
            match experiment_store::run(app, number).await {
                Ok(run) => drop(opened.try_set(Some((number, run)))),
                Err(reason) => app.problem.set(reason),
            }
        });
    };
    button(&format!("#{}{verdict}", repeat + 1), class, open)
}

/// A run to read. Looking at it changes nothing.
fn opened_run(app: App, number: usize, run: Run) -> AnyView {
    let experiment = app.experiment.read_untracked();
    let title = experiment.trials.get(number).map(|trial| {
        let variant = experiment.variants.get(trial.variant).map_or("", String::as_str);
        format!("{variant}, question {}, run #{}", trial.question + 1, trial.repeat + 1)
    });
    let own = run.clone();
    let go_on = move || {
        let work = app.work.get();
        let lab = work.lab.going_on_from(&own.settings().lab);
        let name = format!("Experiment: {}", lab.prompt);
        app.open(Work { name, lab, source: own.settings().source, ..work.afresh() }, own.clone());
    };
    let head = [
        span("title", &title.unwrap_or_default()),
        when(app.place == Place::Playground, || button("Go on from this run", "", go_on)),
    ];
    // Under a long grid it would open out of sight.
    let place = NodeRef::<leptos::html::Div>::new();
    place.on_load(|element| request_animation_frame(move || bring_into_view(&element)));
    view! { <div class="stack opened" node_ref=place>{group("head", head)}{timeline::display(app, run)}</div> }
        .into_any()
}
