//! Nothing but the run, in large type, a move at a time in either direction. Past its end, the lab itself steps on.

mod controls;
pub mod screen;

use super::app::{App, keeping};
use super::widgets::*;
use super::{composer, frame, timeline, tool_details};
use crate::browser::driver::{Driver, Pace};
use crate::browser::{Shelf, embed, parts, replay, time};
use crate::run::{Event, Run, Source, State};
use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::KeyboardEvent;

/// While playing, how long each move stays at normal speed.
const MOVE_MS: f64 = 900.0;

#[derive(Clone, Copy)]
struct Presenter {
    app: App,
    /// Holds the start of the lab's run, as far as it has been shown.
    shown: App,
    /// The lab's own run is on screen instead, since its reply is arriving now.
    is_live: RwSignal<bool>,
    is_playing: RwSignal<bool>,
    speed: RwSignal<String>,
    holds: RwSignal<bool>,
    /// The room is being asked what the model will say.
    is_holding: RwSignal<bool>,
}

pub fn view(app: App) -> AnyView {
    let shown = app.displaying(Driver::new(Run::default(), app.driver.toolbox));
    let [is_live, is_playing, holds, is_holding] = [(); 4].map(|()| RwSignal::new(false));
    let presenter = Presenter { app, shown, is_live, is_playing, speed: RwSignal::new("1".into()), holds, is_holding };
    let (root, opener) = (NodeRef::<Div>::new(), app.shell.presented_from.get_value());
    // An embed that opens by itself must not take the keyboard, or the screen, from its page.
    let is_asked_for = !embed::is_framed() || document().has_focus().unwrap_or(false);
    root.on_load(move |root| {
        if is_asked_for {
            root.focus().ok();
            // Refused where no press led here, or where an embed may not. The view fills the window anyway.
            screen::fill(&root);
        }
    });
    listen("keydown", Box::new(move |event| presenter.press(event.unchecked_ref())));
    let opener = StoredValue::new_local(opener);
    on_cleanup(move || {
        shown.driver.cancel();
        // The page is hidden until the next frame, and so cannot take the focus back yet.
        let opener = opener.try_get_value().flatten();
        request_animation_frame(move || _ = opener.map(|own| own.unchecked_into::<web_sys::HtmlElement>().focus()));
    });
    presenter.keep_place();
    let stage = move || {
        let own = if is_live.get() { app.displaying(app.driver) } else { shown };
        own.follows.set_value(true);
        timeline::framed(own)
    };
    let question = move || {
        // A live message has not been sent yet, and so is not in the timeline.
        let is_unsent = presenter.is_at_end() && presenter.on_screen().run.read().state() == State::Answered;
        let about = match app.work.read().settings().tools.is_empty() {
            _ if is_unsent => format!("The user says next: {}", app.prompt()),
            true => String::new(),
            false => "A call, or an answer? Which tool, with which arguments?".into(),
        };
        group("card prediction", [paragraph("lead", "What will the model reply?"), paragraph("lead small", &about)])
    };
    let opening = move || {
        let prompt = live(move || long_text("plain", &app.work.read().lab.prompt));
        group("card user opening", [span("role", "User"), prompt, hint("Press → to send it.")])
    };
    let label = move || {
        when(app.work.read().is_recording && app.driver.run.read().last_turn().is_some(), || {
            hint(&frame::recording([&*app.driver.run.read()].into_iter()))
        })
    };
    let obstacle = move || match app.obstacle.get() {
        text if text.is_empty() || parts::is_missing(&text) => text,
        text => text + " Leave presenter mode to do that.",
    };
    let replacing = show(move || app.is_asking_to_replace(), move || keeping::question(app));
    let typed_result =
        show(move || !app.driver.toolbox.questions.read().is_empty(), move || tool_details::question(app));
    view! {
        <div class="presenter" role="main" tabindex="-1" node_ref=root>
            {style(include_str!("../../../style/presenter.css"))}
            <h1 class="unseen">"Presenter mode"</h1>
            {presenter.diagram()}
            {keyed(move || format!("{} {}", is_live.get(), app.generation.get()), stage)}
            {show(move || presenter.on_screen().run.read().log().is_empty(), opening)}
            {announced(show(move || is_holding.get(), question))}
            {group("remarks", [alert(obstacle), replacing, typed_result, frame::newer(app), composer::sample_offer(app), live(label)])}
            {presenter.controls()}
        </div>
    }
    .into_any()
}

impl Presenter {
    fn on_screen(self) -> Driver {
        if self.is_live.get() { self.app.driver } else { self.shown.driver }
    }

    fn length(self) -> usize {
        self.on_screen().run.read().log().len()
    }

    fn is_at_end(self) -> bool {
        self.length() >= self.app.driver.run.read().log().len()
    }

    /// Whether the lab has a next step. It never starts over by itself.
    fn can_go_on(self) -> bool {
        let run = self.app.driver.run.read();
        let has_message = run.state() == State::Ready || !self.app.work.read().draft.trim().is_empty();
        run.is_under_way() || has_message || run.can_retry(self.app.work.read().source)
    }

    /// Whether the lab's run is all on screen, and has ended in something other than an answer.
    fn has_broken_off(self) -> bool {
        self.is_at_end()
            && matches!(self.app.driver.run.read().state(), State::Failed | State::Stopped | State::TurnLimit)
    }

    fn press(self, event: &KeyboardEvent) {
        match (screen::direction(event), event.key().as_str()) {
            (way @ (1 | -1), _) if self.scroll_long_move(way) => {}
            (1, _) if self.is_at_end() && !self.can_go_on() && !self.shown.driver.has_task() => screen::give_back(),
            (-1, _) if self.length() == 0 && !self.is_holding.get() => screen::give_back(),
            (1, _) => self.start(false),
            (-1, _) => self.back(),
            (_, "Escape") => self.leave(),
            (_, "Home" | "End") if screen::is_typing(event) => return,
            (_, "Home") => self.show_up_to(0),
            (_, "End") => self.show_up_to(usize::MAX),
            _ => return,
        }
        event.prevent_default();
    }

    /// A clicker has two keys, so they first scroll through a move that is taller than the screen.
    fn scroll_long_move(self, way: i32) -> bool {
        let find = |selector: &str| document().query_selector(&format!(".presenter {selector}")).ok().flatten();
        let first = match self.on_screen().run.read().first_row_of_last_move() {
            Some(row) => find(&format!("li[data-row='{row}']")),
            None => find(".timeline > ol:last-child > li:last-child .result"),
        };
        let (Some(stage), Some(first), Some(timeline)) = (find(".stage"), first, find(".timeline")) else {
            return false;
        };
        let frame = stage.get_bounding_client_rect();
        let (top, bottom) = (first.get_bounding_client_rect().top(), timeline.get_bounding_client_rect().bottom());
        let hidden = if way > 0 { bottom - frame.bottom() } else { frame.top() - top };
        if bottom - top <= frame.height() || hidden <= 1.0 || self.shown.driver.has_task() {
            return false;
        }
        let before = stage.scroll_top();
        stage.scroll_by_with_x_and_y(0.0, f64::from(way) * (hidden + 8.0).min(frame.height() * 0.8));
        stage.scroll_top() != before
    }

    fn leave(self) {
        Shelf::Tab.remove(&self.place());
        self.app.shell.presented.set(None);
    }

    fn place(self) -> String {
        format!("move {}", self.app.store().place())
    }

    /// For a reload, and for a slide, which unloads its iframe when it is left.
    fn keep_place(self) {
        let kept = Shelf::Tab.get(&self.place()).and_then(|length| length.parse().ok());
        self.show_up_to(kept.unwrap_or(0));
        Effect::new(move |_: Option<()>| _ = Shelf::Tab.set(&self.place(), &self.length().to_string()));
        // Sample weather starts another conversation, of which nothing has been shown.
        Effect::new(move |_: Option<()>| {
            self.app.generation.track();
            if !self.shown.driver.run.read_untracked().begins(&self.app.driver.run.read_untracked()) {
                untrack(|| self.show_up_to(0));
            }
        });
    }

    fn show_up_to(self, length: usize) {
        self.shown.driver.cancel();
        let start = Run::from_entries(self.app.driver.run.read_untracked().log().iter().take(length).cloned());
        if !self.shown.driver.run.read_untracked().begins(&self.app.driver.run.read_untracked()) {
            self.shown.generation.update(|generation| *generation += 1);
        }
        self.shown.driver.run.set(start.unwrap_or_default());
        self.shown.follows.set_value(true);
        [self.is_live, self.is_playing, self.is_holding].into_iter().for_each(|flag| flag.set(false));
    }

    fn back(self) {
        let length = self.app.driver.run.read().move_before(self.length());
        self.show_up_to(length);
        self.is_holding.set(self.holds.get() && self.is_reply_next());
    }

    fn is_reply_next(self) -> bool {
        let next = untrack(|| self.length());
        matches!(self.app.driver.run.read_untracked().log().get(next).map(|next| &next.event), Some(Event::Reply(_)))
    }

    /// One move, or with `keeps_playing` every move up to the end or the next prediction.
    fn start(self, keeps_playing: bool) {
        if self.shown.driver.has_task() {
            // A press while a reply streams shows the rest of it at once.
            let length = self.app.driver.run.read().move_after(self.length());
            return if self.is_live.get() { self.is_playing.set(false) } else { self.show_up_to(length) };
        }
        self.is_playing.set(keeps_playing);
        self.shown.follows.set_value(true);
        self.shown.driver.start(Box::pin(async move {
            // Playing must not run on from a saved run into a model or a tool, nor try a failed request again and again.
            let is_replay = !untrack(|| self.is_at_end()) && self.app.work.read_untracked().source == Source::Model;
            while self.forward().await
                && self.is_playing.get_untracked()
                && !untrack(|| is_replay && self.is_at_end() || self.has_broken_off())
            {
                time::sleep((MOVE_MS / self.factor()) as u32).await;
                if !self.is_playing.get_untracked() {
                    break;
                }
            }
            self.is_playing.set(false);
        }));
    }

    fn factor(self) -> f64 {
        self.speed.get_untracked().parse().unwrap_or(1.0)
    }

    /// Returns whether there is reason to play on.
    async fn forward(self) -> bool {
        let (app, was_holding) = (self.app, self.is_holding.get_untracked());
        self.is_holding.set(false);
        if untrack(|| self.is_at_end()) {
            if !untrack(|| self.can_go_on()) {
                return false;
            }
            // A script's or a recording's step is taken unseen, and shown move by move like any saved run.
            let is_live = matches!(app.work.read_untracked().source, Source::Model | Source::Person);
            if is_live
                && self.holds.get_untracked()
                && !was_holding
                && app.driver.run.read_untracked().state() != State::NeedsResults
            {
                self.is_holding.set(true);
                return false;
            }
            let length = untrack(|| self.length());
            self.is_live.set(is_live);
            untrack(|| app.go(Pace::Step));
            app.driver.settled().await;
            if is_live || untrack(|| self.is_at_end()) {
                return untrack(|| self.length()) > length;
            }
        }
        let saved = app.driver.run.get_untracked();
        let outcome = replay::advance(self.shown.driver, &saved, &|_| self.factor()).await;
        self.is_holding.set(self.is_reply_next() && self.holds.get_untracked());
        outcome.is_ok() && !self.is_holding.get_untracked()
    }

    /// A fork of the run as far as it is shown, with a real model from here on.
    fn go_live(self) -> Result<(), String> {
        let (app, run) = (self.app, self.app.driver.run.get());
        app.endpoint(true)?;
        // A request that was shown as sent is sent again.
        let length = self.length() - usize::from(self.on_screen().run.read().state() == State::AwaitingReply);
        let fork = if length == 0 { Run::default() } else { run.fork(time::now(), length, &app.store().id(), "")? };
        let mut work = app.work.get().for_fork(&fork);
        (work.source, work.name) = (Source::Model, format!("Live from {}", work.title()));
        work.draft = run
            .messages()
            .nth(fork.messages().count())
            .filter(|_| fork.state() == State::Answered)
            .unwrap_or("")
            .into();
        app.open(work, fork);
        if !app.is_asking_to_replace() {
            self.show_up_to(usize::MAX);
        }
        Ok(())
    }
}
