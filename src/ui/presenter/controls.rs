//! What stands around the presented run: the diagram of who holds the turn, and the buttons.

use super::Presenter;
use crate::browser::time;
use crate::run::{Holder, Source};
use crate::ui::composer;
use crate::ui::widgets::*;
use leptos::prelude::*;

impl Presenter {
    pub(super) fn diagram(self) -> AnyView {
        let holder = Memo::new(move |_| self.on_screen().run.read().holder());
        let node = |own, class, name| {
            view! { <li class=class aria-current=move || (holder.get() == own).then_some("step")>{name}</li> }
                .into_any()
        };
        let caption = move || match holder.get() {
            Holder::User => "The user has the turn.",
            Holder::Program => "The program sends the whole conversation.",
            Holder::Model => "The model has the turn. It can only write.",
            Holder::Tools => "The program runs what the model asked for.",
        };
        let nodes = [
            node(Holder::Model, "model", "Model"),
            node(Holder::Program, "program", "Program"),
            node(Holder::Tools, "program", "Tools"),
            node(Holder::User, "user", "User"),
        ];
        view! { <div class="turns"><ol aria-label="Who holds the turn">{all(nodes)}</ol> <p aria-live="polite">{caption}</p></div> }.into_any()
    }

    /// What can be done about a run that has broken off.
    fn way_on(self) -> AnyView {
        let (app, source) = (self.app, self.app.work.read().source);
        let run = app.driver.run.read();
        if !self.has_broken_off() || app.driver.has_task() {
            nothing()
        } else if run.can_retry(source) {
            button("Try again", "", move || self.start(false))
        } else if run.can_have_more_turns(source) {
            button("Allow more turns", "", move || {
                app.driver.run.write().resume(time::now());
                self.show_up_to(usize::MAX);
            })
        } else {
            button("Start again", "", move || app.new_conversation())
        }
    }

    pub(super) fn controls(self) -> AnyView {
        let (app, can_go_forward) = (self.app, move || !self.is_at_end() || self.can_go_on());
        let speeds = options(&[("0.5", "0.5×"), ("1", "1×"), ("2", "2×"), ("4", "4×"), ("16", "16×")]);
        let play = move || match self.is_playing.get() {
            true => button("Pause", "", move || self.is_playing.set(false)),
            false => button_if("Play", "", can_go_forward, move || self.start(true)),
        };
        let can_go_live = move || {
            !app.driver.run.read().is_own_loop()
                && !app.driver.has_task()
                && (!self.is_at_end() || app.work.read().source != Source::Model)
        };
        let whither = move || {
            hint(&if self.is_at_end() && self.can_go_on() { composer::destination(app) } else { String::new() })
        };
        let live_host = move || {
            hint(
                &app.endpoint(true)
                    .ok()
                    .filter(|own| can_go_live() && !own.model.is_in_tab())
                    .map(|own| format!("to {}", crate::browser::host_of(&own.model.base_url)))
                    .unwrap_or_default(),
            )
        };
        group(
            "controls",
            [
                button_if("← Back", "", move || self.length() > 0, move || self.back()),
                button_if("Forward →", "primary", can_go_forward, move || self.start(false)),
                live(move || self.way_on()),
                live(play),
                select("Speed", speeds, move || self.speed.get(), move |chosen| self.speed.set(chosen)),
                toggle(
                    Toggle::Checkbox,
                    "Hold for predictions",
                    move || self.holds.get(),
                    move |on| self.holds.set(on),
                ),
                button_if("Go live from here", "", can_go_live, move || {
                    app.obstacle.set(self.go_live().err().unwrap_or_default())
                }),
                live(live_host),
                show(move || app.driver.is_running(), move || button("Stop", "", move || app.driver.stop())),
                group("whither", [live(whither)]),
                button("Leave", "", move || self.leave()),
            ],
        )
    }
}
