//! Serves a loop that a student wrote. Its requests and tools go through the page, so no key enters the sandbox.

use super::driver::{Driver, Pace, Press};
use super::remote::{Berth, Remote};
use super::{python, sandbox, time};
use crate::json::{self, Json, Value};
use crate::lab::RunTools;
use crate::protocol::{self, Call};
use crate::run::{Exit, State, Step};
use crate::tools::{Fault, Job, ToolResult};
use crate::{limits, object};
use leptos::prelude::*;
use std::sync::Arc;

thread_local! {
    /// Apart from the tools' sandbox, so that stopping a tool does not end the loop.
    static SANDBOX: Berth = Berth::default();
}

pub async fn drive(driver: Driver, press: &Press) -> Result<(), String> {
    let mut berth = SANDBOX.with(Berth::clone).enter().await;
    let mut python = sandbox::take_or_start(berth.take(), driver.toolbox).await?;
    driver.run.write().configure(time::now(), &press.work.settings())?;
    driver.run.write().log_step(time::now(), Step::Start)?;
    match serve(driver, press, &mut python).await {
        Ok(is_idle) => *berth = is_idle.then_some(python),
        Err(reason) => driver.run.write().end_loop(time::now(), Exit::Raised(reason)),
    }
    Ok(())
}

/// Returns whether the sandbox has finished, and can be used again.
async fn serve(driver: Driver, press: &Press, python: &mut Remote) -> Result<bool, String> {
    let (settings, lab) = (press.work.settings(), &press.work.lab);
    let mut parameters = object! {};
    for tool in &settings.tools {
        parameters.set(&tool.name, tool.properties().map(|(name, _)| name.as_str()).collect());
    }
    let given = object! {
        "model": settings.model().name,
        "system": lab.system.trim(),
        "prompt": lab.prompt.trim(),
        "max_turns": lab.max_turns,
        "tools": settings.tools_sent().iter().map(protocol::declare).collect::<Value>(),
    };
    let mut message = object! {"code": &*lab.own_loop, "given": given, "parameters": parameters};
    let (mut is_first_move, mut calls_in_a_row) = (true, 0);
    loop {
        let mut output = String::new();
        let heard =
            time::within(lab.tool_timeout, python.ask(&message, &mut |heard| python::collect(&mut output, heard)))
                .await;
        if !output.is_empty() {
            driver.run.write().log_step(time::now(), Step::Print(output))?;
        }
        let heard =
            heard.ok_or("No stop: the code ran past the tool time-out without a request, and was stopped.")??;
        if heard.get("create").or(heard.get("execute")).is_none() {
            let exit = heard["traceback"]
                .as_str()
                .map_or(Exit::Returned, |text| Exit::Raised(crate::words::excerpt(text, 10_000)));
            driver.run.write().end_loop(time::now(), exit);
            return Ok(true);
        }
        let is_stepping = !std::mem::take(&mut is_first_move) && driver.pace.get_value() == Pace::Step;
        if is_stepping || heard.get("execute").is_some() && lab.run_tools != RunTools::Auto {
            driver.wait_for_press().await;
        }
        let value = if let Some(name) = heard["execute"].as_str() {
            calls_in_a_row += 1;
            if calls_in_a_row > limits::CALLS {
                return Err(format!("No stop: the code ran more than {} tools without a request.", limits::CALLS));
            }
            execute(driver, press, Call::new("", name, json::write(&heard["arguments"]))).await?
        } else if let Some(reply) = create(driver, press, &heard["create"]).await? {
            calls_in_a_row = 0;
            reply
        } else {
            let last = time::within(0.5, python.ask(&object! {"halt": true}, &mut |_| {})).await;
            return Ok(last.is_some_and(|last| last.is_ok_and(|last| last["error"].is_string())));
        };
        message = object! {"value": value};
    }
}

/// None if the run has ended instead, at the turn limit or in a failure.
async fn create(driver: Driver, press: &Press, arguments: &Value) -> Result<Option<Value>, String> {
    driver.run.write().create(time::now(), arguments)?;
    while driver.run.read_untracked().state() == State::NeedsReply {
        if !driver.step(press).await {
            driver.wait_for_press().await;
        }
    }
    let run = driver.run.read_untracked();
    Ok(run
        .last_turn()
        .filter(|_| run.state() == State::InOwnLoop)
        .map(|(_, turn)| protocol::completion(&turn.reply.content)))
}

async fn execute(driver: Driver, press: &Press, call: Call) -> Result<Value, String> {
    let result = match Job::admit(&press.work.settings().tools, &call) {
        Ok(job) => driver.toolbox.run_for_model(&job, &press.work).await?,
        Err(reason) => ToolResult::error(Fault::Refused, &reason),
    };
    let value = result.value();
    driver.run.write().log_step(time::now(), Step::Execute { call, result: Arc::new(result) })?;
    Ok(value)
}
