//! What a press of Run or Step does.

use super::app::App;
use super::tabs::Tab;
use crate::browser::driver::{Pace, Press};
use crate::browser::time;
use crate::lab::RunTools;
use crate::protocol::Key;
use crate::run::{Author, Source, State};
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

impl App {
    /// A press of Run or Step.
    pub fn go(self, pace: Pace) {
        if self.driver.is_running() {
            return;
        }
        self.driver.pace.set_value(pace);
        // The bill is worth watching as it grows.
        if self.tab.get() != Tab::Tokens {
            self.show_tab(Tab::Timeline);
            self.follows.set_value(true);
        }
        if self.is_your_turn() && self.work.read().draft.trim().is_empty() {
            self.send_reply();
        } else if !self.driver.open_gate() {
            self.obstacle.set(String::new());
            self.begin().unwrap_or_else(|obstacle| self.obstacle.set(obstacle));
        }
    }

    /// Sends the reply that the person wrote as the model.
    pub fn send_reply(self) {
        let (settings, reply) = self.work.with(|work| (work.settings(), work.reply.clone()));
        if reply.text.trim().is_empty() && reply.calls.is_empty() {
            return self.obstacle.set("Write your reply in the timeline first, or ask for a tool there.".into());
        }
        let mut run = self.driver.run.write();
        if let Err(reason) = run.configure(time::now(), &settings) {
            return self.obstacle.set(reason);
        }
        let turns = run.turns().count();
        if run.request_from_stand_in(time::now()).is_some() {
            run.stand_in(time::now(), Author::Person, reply);
        }
        if run.turns().count() > turns {
            self.edit(|work| work.reply = Default::default());
        }
        drop(run);
        self.follows.set_value(true);
        self.offer_follow_up();
        if !self.driver.open_gate()
            && self.driver.pace.get_value() == Pace::Run
            && !self.driver.waits_for_approval(&self.work.read())
        {
            let press = Press { work: self.work.get(), key: Key::default() };
            self.driver.start(Box::pin(async move { self.driver.drive(&press).await }));
        }
    }

    /// What is on screen is what happens: makes what was typed for this waiting call, or for all, part of the run.
    pub fn apply_drafts(self, call: Option<&str>) -> Result<(), String> {
        let drafts = self.work.read_untracked().call_drafts.clone();
        for draft in drafts.iter().filter(|draft| call.is_none_or(|id| id == draft.call)) {
            self.driver.run.write().apply_draft(time::now(), draft)?;
            self.edit(|work| work.call_drafts.retain(|own| own != draft));
        }
        Ok(())
    }

    fn begin(self) -> Result<(), String> {
        if !self.gate.read().is_empty() {
            return Err(self.gate.get());
        }
        let state = self.driver.run.read().state();
        self.apply_drafts(None)?;
        if state != State::Answered && self.driver.run.read().state() == State::Answered {
            return Ok(());
        }
        if self.script_is_off() {
            return Err("Choose who answers first.".into());
        }
        let source = self.work.read().source;
        let key = match source {
            Source::Recording => {
                self.driver.start(Box::pin(self.play_recording()));
                return Ok(());
            }
            Source::Model => self.endpoint(true).inspect_err(|_| self.reveal_model())?.key,
            _ => Key::default(),
        };
        let state = self.driver.run.read().state();
        if state == State::NeedsResults
            && self.work.read().lab.run_tools == RunTools::ByHand
            && self.prompt().trim().is_empty()
        {
            return Err("You are the program: add a message for each call in the timeline first.".into());
        }
        // A script cannot pick up after a failure or a stop.
        let is_over =
            state == State::Answered || source == Source::Script && matches!(state, State::Failed | State::Stopped);
        if self.has_begun() && (!self.is_following_up() || is_over && self.prompt().trim().is_empty()) {
            self.new_conversation();
            if self.is_asking_to_replace() {
                return Ok(());
            }
        }
        self.note.set(String::new());
        let message = self.prompt();
        if message.trim().is_empty() && !self.has_begun() && self.work.read().lab.own_loop.trim().is_empty() {
            return Err("Write a prompt first.".into());
        }
        let press = Press { work: self.work.get(), key };
        if source != Source::Script {
            // Fetched while the model works, so that neither the request nor the answer waits for it.
            spawn_local(async {
                time::sleep(100).await;
                super::widgets::load_markdown().await.ok();
            });
        }
        self.driver.start(Box::pin(async move {
            self.carry_out(press, message).await.unwrap_or_else(|obstacle| self.obstacle.set(obstacle))
        }));
        Ok(())
    }

    async fn carry_out(self, mut press: Press, message: String) -> Result<(), String> {
        self.driver.toolbox.survey(&mut press.work).await?;
        self.learn_python(&press.work.lab.python, press.work.found.clone());
        self.work.write().found.tables = press.work.found.tables.clone();
        if press.work.source == Source::Script && self.script_is_off() {
            return Err("Choose who answers first.".into());
        }
        if !press.work.lab.own_loop.trim().is_empty() {
            return self.driver.drive_own_loop(&press).await;
        }
        self.driver.run.write().configure(time::now(), &press.work.settings())?;
        match message.trim() {
            "" => self.driver.run.write().resume(time::now()),
            text => self.driver.run.write().say(time::now(), text)?,
        }
        // More may have been typed while the tools loaded.
        self.edit(|work| work.draft = work.draft.strip_prefix(&message).unwrap_or(&work.draft).into());
        self.driver.drive(&press).await;
        self.offer_follow_up();
        Ok(())
    }

    async fn play_recording(self) {
        type Play = fn(App) -> futures::future::LocalBoxFuture<'static, ()>;
        match crate::on_demand!(course, Play, |app| Box::pin(super::lesson::replaying::play(app))).await {
            Ok(play) => play(self).await,
            Err(missing) => self.obstacle.set(missing),
        }
    }

    /// Puts the lab's next message into the Prompt field, unless the person has written their own.
    pub fn offer_follow_up(self) {
        let work = self.work.read_untracked();
        let next = work.next_follow_up(&self.driver.run.read_untracked()).filter(|_| work.draft.trim().is_empty());
        let next = next.map(String::from);
        drop(work);
        if let Some(text) = next {
            self.edit(|work| work.draft = text);
        }
    }

    /// On a phone, and in a lesson, the model's fields are often out of view.
    pub fn reveal_model(self) {
        let Ok(Some(panel)) = document().query_selector(".who-answers") else { return };
        self.shell.wants_model.notify();
        super::widgets::bring_into_view(&panel);
    }
}
