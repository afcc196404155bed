//! The lab's database in its worker: finding its files, loading them, and running a query.

use super::remote::{Berth, Remote};
use super::toolbox::{Toolbox, timed};
use super::{describe, files, origin_of};
use crate::json::{Json, Value};
use crate::limits::DATA_FILE;
use crate::object;
use crate::tools::{Fault, Job, ToolResult, sql};
use crate::work::Work;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::Url;

/// SQLite stops itself at the time limit, which keeps the data loaded. Only if that fails is the worker ended.
const GRACE_SECONDS: f64 = 1.0;

thread_local! {
    static WORKER: Berth = Berth::default();
}

pub async fn tables(toolbox: Toolbox, work: &Work) -> Result<Value, String> {
    let tables = contents(toolbox, work).await?;
    sql::check_usable(&tables)?;
    Ok(tables)
}

/// The tables, and the files that were refused. A file that could not be fetched before is tried again.
pub async fn contents(toolbox: Toolbox, work: &Work) -> Result<Value, String> {
    let mut berth = WORKER.with(Berth::clone).enter().await;
    let mut running = berth.take().filter(|worker| worker.holds["print"] == *work.database_print());
    for (name, _) in running.as_ref().map(|worker| worker.holds["absent"].clone()).unwrap_or_default().fields() {
        if bytes_of(toolbox, work, name).await.is_ok() {
            running = None;
            break;
        }
    }
    let worker = load(toolbox, work, running).await?;
    Ok(berth.insert(worker).holds["tables"].clone())
}

pub async fn dump(toolbox: Toolbox, work: &Work) -> Result<String, String> {
    let mut berth = WORKER.with(Berth::clone).enter().await;
    let mut worker = load(toolbox, work, berth.take()).await?;
    sql::check_usable(&worker.holds["tables"])?;
    let answer = worker.ask(&object! {"dump": true}, &mut |_| {}).await?;
    *berth = Some(worker);
    answer["sql"].as_str().map(String::from).ok_or_else(|| answer["error"].plain())
}

pub async fn query(toolbox: Toolbox, job: &Job, work: &Work) -> Result<ToolResult, String> {
    let mut berth = WORKER.with(Berth::clone).enter().await;
    let mut worker = load(toolbox, work, berth.take()).await?;
    sql::check_usable(&worker.holds["tables"])?;
    let request = object! {"query": job.arguments["query"].text(), "seconds": work.lab.tool_timeout};
    let result = timed(job, work, GRACE_SECONDS, async {
        let answer = worker.ask(&request, &mut |_| {}).await;
        *berth = answer.is_ok().then_some(worker);
        let answer = answer.unwrap_or_else(|reason| object! {"error": reason});
        match answer["result"].as_str() {
            Some(result) => ToolResult::from_json(result),
            None if answer["timed_out"] == true => ToolResult::timed_out(&job.tool.name, work.lab.tool_timeout),
            None => ToolResult::error(Fault::Failed, answer["error"].text()),
        }
    })
    .await;
    Ok(ToolResult { sample: work.lab.data.is_empty() && result.fault.is_none(), ..result })
}

/// A worker for checking someone else's results, which needs every file that they had.
pub async fn open(toolbox: Toolbox, work: &Work, running: Option<Remote>) -> Result<Remote, String> {
    let worker = load(toolbox, work, running).await?;
    if let Some((_, reason)) = worker.holds["absent"].fields().next() {
        return Err(reason.plain());
    }
    sql::check_usable(&worker.holds["tables"])?;
    Ok(worker)
}

/// A worker with what can be read of the lab's data: the running one if it has that, else a new one.
async fn load(toolbox: Toolbox, work: &Work, running: Option<Remote>) -> Result<Remote, String> {
    let wanted = work.database_print();
    if let Some(worker) = running.filter(|worker| worker.holds["print"] == *wanted) {
        return Ok(worker);
    }
    let progress = toolbox.progress();
    progress.show("Loading the database…");
    let mut worker = Remote::worker("sql.js")?;
    let (buffers, mut names, mut absent) = (Array::new(), Vec::new(), object! {});
    for name in &work.lab.data {
        match bytes_of(toolbox, work, name).await {
            Ok(bytes) => {
                buffers.push(&bytes);
                names.push(name.clone());
            }
            Err(reason) => absent.set(name, format!("Cannot open {name}. {reason}").into()),
        }
    }
    let mut unfetched: Vec<Value> = absent.fields().map(|(_, reason)| object! {"refusal": reason.clone()}).collect();
    // Given no files, the worker would open the sample shop.
    if names.is_empty() {
        sql::check_usable(&unfetched.clone().into())?;
    }
    let request = object! {"open": names, "encoding": work.lab.encoding.clone(), "seed": work.lab.seed};
    worker.send_and_give(&request, &buffers)?;
    let answer =
        worker.receive(&mut |heard| progress.show(&format!("Reading the data: {}%", heard["progress"]))).await?;
    if let Some(error) = answer["error"].as_str() {
        return Err(error.into());
    }
    let mut tables = [answer["tables"].items(), answer["refusals"].items()].concat();
    tables.append(&mut unfetched);
    worker.holds = object! {"print": wanted, "tables": tables, "absent": absent};
    Ok(worker)
}

async fn bytes_of(toolbox: Toolbox, work: &Work, name: &str) -> Result<JsValue, String> {
    if let Some(id) = work.files[name].as_str() {
        let file = toolbox
            .store()
            .file(id)
            .await
            .ok_or("It is no longer stored in this browser. Add it again under Database.")?;
        return JsFuture::from(file.array_buffer()).await.map_err(describe);
    }
    let url = Url::new_with_base(name, &work.address)
        .map_err(|_| "This lab has no address to fetch it from. Add it under Database.")?;
    // Otherwise a stranger's lab could have this browser read a private file for a stranger's model.
    if url.origin() != origin_of(&work.address) {
        return Err("A data file must be on the same site as its lab.".into());
    }
    let bytes = files::fetch(&url.href(), DATA_FILE).await?;
    if bytes.trim_ascii_start().get(..9).is_some_and(|start| start.eq_ignore_ascii_case(b"<!doctype")) {
        return Err("Its address gives a web page.".into());
    }
    Ok(Uint8Array::from(&bytes[..]).buffer().into())
}
