//! The timeline's rows, drawn so that a turn costs the same however many came before it.

use super::rows;
use crate::browser::time;
use crate::ui::app::App;
use crate::ui::widgets::*;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

/// A run that is opened is drawn over several frames.
const ROWS_AT_ONCE: usize = 4;
/// With more rows than this still to draw, the view waits for them instead of scrolling past each one.
const FAR_BEHIND: usize = 12;
/// The browser does some work for each child of the list in every frame, so rows stand in blocks of this many.
const BLOCK: usize = 8;
/// From this many rows on, blocks out of view are not laid out, and the list changes at most every `PAUSE_MS`.
pub const LONG: usize = 40;
const PAUSE_MS: u32 = 400;
/// From this many rows on, blocks out of view are not even built.
const VERY_LONG: usize = 120;

/// How many rows the timeline is to show. It fires whenever the timeline should look at the run again.
pub fn row_count(app: App) -> RwSignal<usize> {
    let run = app.driver.run;
    let (count, is_pausing) = (RwSignal::new(run.read_untracked().rows().len()), RwSignal::new(false));
    Effect::new(move |seen: Option<usize>| {
        let (rows, events) = run.with(|run| (run.rows().len(), run.log().len()));
        let is_hurried = rows >= LONG && app.driver.is_running();
        if is_hurried && (is_pausing.get() || seen == Some(events)) {
            return seen.unwrap_or(0);
        }
        count.set(rows);
        if is_hurried {
            is_pausing.set(true);
            spawn_local(async move {
                time::sleep(PAUSE_MS).await;
                is_pausing.try_set(false);
            });
        }
        events
    });
    count
}

/// The log changes only at its end, so a row's position is a stable key within one conversation.
pub fn view(app: App, count: RwSignal<usize>, is_behind: RwSignal<bool>) -> AnyView {
    // The count follows a moment after another conversation has taken this one's place.
    let wanted = move || count.get().min(app.driver.run.read_untracked().rows().len());
    let at_once = move || match wanted() {
        rows @ VERY_LONG.. => rows,
        // While the loop runs, new rows wait for the next frame, so that a tool's result never waits for them.
        _ if app.driver.is_running() => 0,
        _ => ROWS_AT_ONCE,
    };
    let drawn = paced(wanted, at_once);
    Effect::new(move |_: Option<()>| is_behind.set(wanted() > drawn.get() + FAR_BEHIND));
    growing(move || drawn.get().div_ceil(BLOCK), move |number| block(app, number * BLOCK, drawn))
}

fn block(app: App, first: usize, drawn: RwSignal<usize>) -> AnyView {
    let is_in_view = RwSignal::new(false);
    let is_built = Memo::new(move |was: Option<&bool>| {
        let is_near_the_end = first + BLOCK + ROWS_AT_ONCE > drawn.get();
        // What a person has opened in it stays, unless the run has gone on since.
        let is_kept = was == Some(&true) && !(app.driver.is_running() && app.follows.get_value());
        drawn.get() < VERY_LONG || is_near_the_end || is_in_view.get() || is_kept
    });
    let content = move || {
        if is_built.get() {
            return growing(
                move || drawn.get().saturating_sub(first).min(BLOCK),
                move |row| rows::view(app, first + row),
            );
        }
        let offer = button("Show these turns", "quiet", move || is_in_view.set(true));
        view! { <li role="listitem" class="unbuilt">{offer}</li> }.into_any()
    };
    let on_change = move |event: web_sys::Event| {
        is_in_view.set(js_sys::Reflect::get(&event, &"skipped".into()).is_ok_and(|skipped| skipped.is_falsy()));
    };
    // To a screen reader its items belong to the timeline itself.
    view! {
        <ol role="none" class="rows" on:contentvisibilityautostatechange=on_change>
            {keyed(move || is_built.get().to_string(), content)}
        </ol>
    }
    .into_any()
}
