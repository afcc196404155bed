//! Runs a checked call, within its time limit.

use super::{time, weather};
use crate::json::{Json, Value};
use crate::on_demand;
use crate::tools::{Job, ToolResult, calculate, clock, open_meteo};
use crate::work::Work;

pub async fn run(job: &Job, work: &Work) -> ToolResult {
    let is_weather = open_meteo::serves(&job.tool);
    // Waiting in the queue is not the tool's time.
    let _place = if is_weather { Some(weather::QUEUE.acquire().await) } else { None };
    let start = time::now();
    let argument = |name: &str| job.arguments[name].text();
    let outcome = time::within(work.lab.tool_timeout, async {
        if is_weather {
            weather::run(&job.tool, argument("city"), work.sample_weather).await
        } else if job.tool == clock::TOOL.name {
            ToolResult::of(current_time(argument("timezone_name").trim()))
        } else {
            let calculate = on_demand!(calculate, fn(&str) -> Result<Value, String>, calculate::calculate).await;
            ToolResult::of(calculate.and_then(|calculate| calculate(argument("expression"))))
        }
    });
    let result = outcome.await.unwrap_or_else(|| ToolResult::timed_out(&job.tool, work.lab.tool_timeout));
    ToolResult { ms: Some(time::since(start)), ..result }
}

fn current_time(zone: &str) -> Result<Value, String> {
    time::time_in(Some(zone).filter(|zone| !zone.is_empty())).map(Value::from).ok_or_else(|| clock::unknown_zone(zone))
}
