//! Runs a checked call. Loading and queueing come first, because they are not the tool's time.

use super::{time, weather};
use crate::json::{Json, Value};
use crate::on_demand;
use crate::tools::{Fault, Job, ToolResult, calculate, clock, open_meteo};
use crate::work::Work;

pub async fn run(job: &Job, work: &Work) -> ToolResult {
    attempt(job, work).await.unwrap_or_else(|reason| ToolResult::error(Fault::Failed, &reason))
}

async fn attempt(job: &Job, work: &Work) -> Result<ToolResult, String> {
    let argument = |name: &str| job.arguments[name].text();
    Ok(if open_meteo::serves(&job.tool) {
        let _place = weather::QUEUE.acquire().await;
        timed(job, work, weather::run(&job.tool, argument("city"), work.sample_weather)).await
    } else if job.tool == clock::TOOL.name {
        timed(job, work, async { ToolResult::of(current_time(argument("timezone_name").trim())) }).await
    } else {
        let calculate = on_demand!(calculate, fn(&str) -> Result<Value, String>, calculate::calculate).await?;
        timed(job, work, async { ToolResult::of(calculate(argument("expression"))) }).await
    })
}

async fn timed(job: &Job, work: &Work, tool: impl Future<Output = ToolResult>) -> ToolResult {
    let start = time::now();
    let result = time::within(work.lab.tool_timeout, tool).await;
    ToolResult {
        ms: Some(time::since(start)),
        ..result.unwrap_or_else(|| ToolResult::timed_out(&job.tool, work.lab.tool_timeout))
    }
}

fn current_time(zone: &str) -> Result<Value, String> {
    time::time_in(Some(zone).filter(|zone| !zone.is_empty())).map(Value::from).ok_or_else(|| clock::unknown_zone(zone))
}
