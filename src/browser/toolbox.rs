//! Runs a checked call with whatever it needs. Loading and queueing come first, because they are not the tool's time.

use super::keys::Keys;
use super::remote::{Berth, Remote};
use super::store::Store;
use super::{database, python, search, time, weather};
use crate::json::{Json, Value};
use crate::tools::toolset::{self, Found};
use crate::tools::{self, Fault, Job, Runs, ToolResult, ToolSpec, calculate, clock, open_meteo, practice, sql};
use crate::words::fingerprint;
use crate::work::Work;
use crate::{object, on_demand, schema};
use futures::channel::oneshot;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use std::rc::Rc;

/// `later!(part, Output, function(toolbox, job, work))` awaits an async function whose code is in that part.
macro_rules! later {
    ($part:ident, $output:ty, $function:path, $toolbox:expr, $($name:ident: $type:ty),*) => {{
        type Function = for<'a> fn(Toolbox, $(&'a $type),*) -> LocalBoxFuture<'a, Result<$output, String>>;
        on_demand!($part, Function, |toolbox, $($name),*| Box::pin($function(toolbox, $($name),*))).await?($toolbox, $($name),*).await
    }};
}

#[derive(Clone, Copy)]
pub struct Toolbox {
    pub keys: Keys,
    /// What is loading, such as "Starting Python…".
    pub loading: RwSignal<String>,
    /// Calls whose result a person must type, oldest first.
    pub questions: RwSignal<Vec<(Job, oneshot::Sender<String>)>>,
    store: StoredValue<Rc<Store>, LocalStorage>,
}

/// Shows what is loading, until it is dropped.
pub struct Progress(RwSignal<String>);

impl Progress {
    pub fn show(&self, text: &str) {
        if *self.0.read_untracked() != text {
            self.0.set(text.into());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.show("");
    }
}

impl Toolbox {
    pub fn new(store: Store, keys: Keys) -> Self {
        Self {
            keys,
            loading: RwSignal::default(),
            questions: RwSignal::default(),
            store: StoredValue::new_local(Rc::new(store)),
        }
    }

    pub fn store(self) -> Rc<Store> {
        self.store.get_value()
    }

    /// On the next tick, by when a task that was just stopped has let go of its questions.
    pub fn drop_abandoned_questions(self) {
        wasm_bindgen_futures::spawn_local(
            async move { self.questions.write().retain(|(_, asker)| !asker.is_canceled()) },
        );
    }

    pub fn progress(self) -> Progress {
        Progress(self.loading)
    }

    /// The schemas of the lab's Python, read afresh if that has changed.
    pub async fn read_python(self, work: &Work) -> Result<Found, String> {
        if work.lab.python.trim().is_empty() {
            return Ok(Found {
                tables: work.found.tables.clone(),
                has_tavily_key: work.found.has_tavily_key,
                ..Found::default()
            });
        }
        if work.found.python_print == fingerprint(&work.lab.python) {
            return Ok(work.found.clone());
        }
        later!(panels, Found, python::describe, self, work: Work)
    }

    pub async fn tables(self, work: &Work) -> Result<Value, String> {
        later!(panels, Value, database::tables, self, work: Work)
    }

    pub async fn dump_database(self, work: &Work) -> Result<String, String> {
        later!(panels, String, database::dump, self, work: Work)
    }

    /// Finds out all that the model must be told about the lab's tools, or why it cannot be.
    pub async fn survey(self, work: &mut Work) -> Result<(), String> {
        work.found = self.read_python(work).await?;
        if !work.found.python_error.is_empty() {
            return Err(format!("The Python tools cannot be read. {}", work.found.python_error));
        }
        if !work.lab.data.is_empty() && work.lab.tools.iter().any(|id| id == sql::TOOL.name) {
            work.found.tables = self.tables(work).await?;
        }
        let settings = work.settings();
        if work.lab.tool.fields().any(|(_, entry)| toolset::is_defined(entry)) {
            on_demand!(extras, fn(&[ToolSpec]) -> Result<(), String>, toolset::vet).await?(&settings.tools)?;
        }
        toolset::check(&settings.tools, settings.lab.tool_choice.as_deref())
    }

    /// For a call whose result only a person sees.
    pub async fn run(self, job: &Job, work: &Work) -> ToolResult {
        self.run_for_model(job, work).await.unwrap_or_else(|reason| ToolResult::error(Fault::Failed, &reason))
    }

    /// A part of the page that could not be loaded is an error, and no result: the tool is not at fault.
    pub async fn run_for_model(self, job: &Job, work: &Work) -> Result<ToolResult, String> {
        match self.attempt(job, work).await {
            Err(reason) if !super::parts::is_missing(&reason) => Ok(ToolResult::error(Fault::Failed, &reason)),
            outcome => outcome,
        }
    }

    /// For a call that no model made. A person who tries a tool out is not asked to type its result.
    pub async fn try_out(self, job: &Job, work: &Work) -> ToolResult {
        if job.tool.runs != Runs::Person {
            return self.run(job, work).await;
        }
        match check_fully(self, job, work).await {
            Ok(Some(refusal)) => refusal,
            Ok(None) => ToolResult::ok("The arguments fit. When a model makes this call, you type its result.".into()),
            Err(reason) => ToolResult::error(Fault::Failed, &reason),
        }
    }

    async fn attempt(self, job: &Job, work: &Work) -> Result<ToolResult, String> {
        if !schema::is_simple(&job.tool.parameters)
            && let Some(refusal) = later!(panels, Option<ToolResult>, check_fully, self, job: Job, work: Work)?
        {
            return Ok(refusal);
        }
        let (id, argument) = (job.tool.id(), |name: &str| job.arguments[name].text());
        Ok(match &job.tool.runs {
            Runs::Python => later!(panels, ToolResult, python::call, self, job: Job, work: Work)?,
            Runs::FixedText(text) => {
                ToolResult { note: "Fixed text: no code ran.".into(), ..ToolResult::ok(text.as_str().into()) }
            }
            Runs::Person => {
                let (sender, typed) = oneshot::channel();
                self.questions.write().push((job.clone(), sender));
                ToolResult::ok(typed.await.map_err(|_| "Nobody typed a result.")?.into())
            }
            Runs::BuiltIn if open_meteo::serves(id) => {
                let _place = weather::QUEUE.acquire().await;
                timed(job, work, 0.0, weather::run(id, argument("city"), work.sample_weather)).await
            }
            Runs::BuiltIn if id == clock::TOOL.name => {
                timed(job, work, 0.0, async { ToolResult::of(clock::read(argument("timezone_name"), time::time_in)) })
                    .await
            }
            Runs::BuiltIn if id == sql::TOOL.name => {
                later!(panels, ToolResult, database::query, self, job: Job, work: Work)?
            }
            Runs::BuiltIn => later!(extras, ToolResult, run_other, self, job: Job, work: Work)?,
        })
    }
}

async fn run_other(toolbox: Toolbox, job: &Job, work: &Work) -> Result<ToolResult, String> {
    let tool = async {
        match job.tool.id() {
            id if id == calculate::TOOL.name => {
                ToolResult::of(calculate::calculate(job.arguments["expression"].text()))
            }
            id if id == tools::search::TOOL.name => {
                let key = Some(toolbox.keys.get(tools::search::TAVILY)).filter(|_| work.searches_with_tavily());
                search::run(job.arguments["query"].text(), &key.unwrap_or_default()).await
            }
            id => practice::run(id, &job.arguments),
        }
    };
    Ok(timed(job, work, 0.0, tool).await)
}

/// Checks arguments against a schema of any kind. Gives the refusal, if they do not fit.
async fn check_fully(_: Toolbox, job: &Job, work: &Work) -> Result<Option<ToolResult>, String> {
    let refusal = validate(&job.tool.parameters, Some(&job.arguments), work.lab.tool_timeout).await?;
    Ok(refusal.map(|reason| ToolResult::error(Fault::Refused, &reason)))
}

/// Has the full validator read a schema, which finds such faults as a broken pattern.
pub async fn vet_schema(schema: &Value) -> Result<(), String> {
    validate(schema, None, 10.0).await?.map_or(Ok(()), Err)
}

/// What the validator objects to. A simple schema needs none: the page's own check has judged it.
async fn validate(schema: &Value, arguments: Option<&Value>, seconds: f64) -> Result<Option<String>, String> {
    thread_local! {
        static VALIDATOR: Berth = Berth::default();
    }
    if schema::is_simple(schema) {
        return Ok(None);
    }
    let mut berth = VALIDATOR.with(Berth::clone).enter().await;
    let mut validator = berth.take().map_or_else(|| Remote::worker("schema.js"), Ok)?;
    // Its first answer says that it has loaded, which is not the tool's time.
    validator.ask(&object! {}, &mut |_| {}).await?;
    let request = object! {"schema": schema.clone(), "arguments": arguments.cloned()};
    let answer = time::within(seconds, validator.ask(&request, &mut |_| {})).await;
    let answer = answer.ok_or("Checking the arguments against the schema timed out.")??;
    *berth = Some(validator);
    Ok(answer["error"].as_str().map(String::from))
}

/// `grace` is extra seconds for a tool that keeps the time limit by itself.
pub async fn timed(job: &Job, work: &Work, grace: f64, tool: impl Future<Output = ToolResult>) -> ToolResult {
    let start = time::now();
    let result = time::within(work.lab.tool_timeout + grace, tool).await;
    ToolResult {
        ms: Some(time::since(start)),
        ..result.unwrap_or_else(|| ToolResult::timed_out(&job.tool.name, work.lab.tool_timeout))
    }
}
