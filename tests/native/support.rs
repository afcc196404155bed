//! A driver with no I/O, and a check that a request's history is one that a provider would take.

use glassloop::json::{self, Json, Value};
use glassloop::lab::Lab;
use glassloop::protocol::{Call, Content, Decoder, Failure, Key, Protocol, Wire};
use glassloop::run::{Author, Run, Settings, Source};
use glassloop::tools::{Job, ToolResult, calculate};
use serde_json::json;

pub const PROTOCOLS: [&str; 4] = ["openai-chat", "openai-responses", "anthropic", "gemini"];

/// A lab with two tools, the given settings and a model on loopback.
pub fn settings(extra: &str, protocol: &str) -> Settings {
    let tools = if extra.contains("tools =") { "" } else { "tools = ['calculate', 'get_current_time']" };
    let model = if extra.contains("model") {
        String::new()
    } else {
        format!("[model]\nprotocol = '{protocol}'\nbase_url = 'http://127.0.0.1:9/v1'\nname = 'm'")
    };
    Settings::new(Source::Model, Lab::from_toml(&format!("{tools}\n{extra}\n{model}")).unwrap(), &Default::default())
}

pub fn begin_with(settings: &Settings) -> Run {
    let mut run = Run::default();
    run.configure(0, settings).unwrap();
    run.say(0, "Go.").unwrap();
    run
}

pub fn begin(extra: &str) -> Run {
    begin_with(&settings(extra, "openai-chat"))
}

pub fn calls(calls: &[(&str, &str)]) -> Content {
    let calls = calls.iter().map(|(name, arguments)| Call::new("", name, arguments.to_string())).collect();
    Content { calls, finish: "tool_calls".into(), ..Content::default() }
}

pub fn sum(expression: &str) -> Content {
    calls(&[("calculate", &json!({"expression": expression}).to_string())])
}

pub fn text(text: &str) -> Content {
    Content { text: text.into(), finish: "stop".into(), ..Content::default() }
}

pub fn request(run: &mut Run) -> Value {
    json::parse(&run.request(0).expect("the run should need a reply")).unwrap()
}

/// One request, its reply and the reply's tools. Returns the request's body.
pub fn turn(run: &mut Run, reply: Content) -> Value {
    let body = request(run);
    run.reply(0, reply, Wire::default());
    run_tools(run);
    body
}

pub fn execute(job: &Job) -> ToolResult {
    match job.tool.id() {
        "calculate" => ToolResult::of(calculate::calculate(job.arguments["expression"].text())),
        _ => ToolResult::ok("12:00:00".into()),
    }
}

pub fn run_tools(run: &mut Run) {
    for (position, job) in run.jobs(0) {
        run.result(0, position, Author::Program, execute(&job));
    }
}

pub fn results(run: &Run) -> Vec<String> {
    run.turns().flat_map(|(_, turn)| turn.calls()).map(|(_, result)| result.unwrap().content.clone()).collect()
}

pub fn protocol(name: &str) -> Protocol {
    json::from_value(&name.into()).unwrap()
}

pub fn decode(name: &str, status: u16, key: &str, chunks: &[&[u8]]) -> Result<(Content, Wire), Failure> {
    let mut decoder = Decoder::new(protocol(name), status, Key::from_pasted(key));
    for chunk in chunks {
        if !decoder.feed(0, chunk) {
            break;
        }
    }
    decoder.finish(false)
}

pub fn sse(events: &[Value]) -> String {
    events.iter().map(|event| format!("data: {event}\n\n")).collect()
}

pub fn wire_cases() -> Vec<(String, Value)> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/wire-cases")).unwrap();
    let mut paths: Vec<_> =
        folder.map(|entry| entry.unwrap().path()).filter(|path| path.extension().unwrap() == "json").collect();
    paths.sort();
    assert!(paths.len() >= 22);
    let read = |path: std::path::PathBuf| {
        (
            path.file_stem().unwrap().to_str().unwrap().into(),
            json::parse(&std::fs::read_to_string(path).unwrap()).unwrap(),
        )
    };
    paths.into_iter().map(read).collect()
}

/// Changes a few bytes, and drops or repeats a few stretches.
pub fn mangle(random: &mut fastrand::Rng, text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..random.usize(1..5) {
        let start = random.usize(..=bytes.len());
        let end = (start + random.usize(..30)).min(bytes.len());
        let pieces: [&[u8]; 12] = [
            b"",
            b"null",
            b"[",
            b"{}",
            b"\"",
            b"\n\n",
            b"-1",
            b"99999999999999999999",
            b"\xff",
            "é😀".as_bytes(),
            b"[[1]]",
            b"(",
        ];
        let replacement =
            if random.bool() { pieces[random.usize(..pieces.len())].to_vec() } else { bytes[start..end].repeat(2) };
        bytes.splice(start..end, replacement);
    }
    bytes
}

/// Puts a value of another type somewhere in a JSON value.
pub fn mangle_value(random: &mut fastrand::Rng, value: &mut Value) {
    let mut children: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if !children.is_empty() && random.u8(..6) > 0 {
        let position = random.usize(..children.len());
        return mangle_value(random, children[position]);
    }
    let others = [
        json!(null),
        json!(u64::MAX),
        json!(-1),
        json!(""),
        json!("é"),
        json!([]),
        json!([7]),
        json!({}),
        json!(true),
        json!(1),
    ];
    *value = others[random.usize(..others.len())].clone();
}

#[derive(Debug, PartialEq)]
pub struct Sent {
    pub id: String,
    pub name: String,
    pub arguments: Value,
    pub result: String,
}

/// The calls in a request's history. Panics unless each has object arguments, its own id, and its result straight after.
pub fn sent_calls(protocol: &str, body: &Value) -> Vec<Sent> {
    enum Part {
        Call(String, String, Value),
        Result(String, String),
        Other,
    }
    let call = |id: &Value, name: &Value, arguments: Value| Part::Call(id.plain(), name.plain(), arguments);
    let parsed = |arguments: &Value| json::parse(arguments.as_str().unwrap()).unwrap();
    let mut parts = Vec::new();
    let list = ["messages", "input", "contents"].iter().find_map(|key| body[key].as_array()).unwrap();
    assert_ne!(list.last().unwrap()["role"], "assistant");
    assert_ne!(list.last().unwrap()["role"], "model");
    for (position, message) in list.iter().enumerate() {
        match protocol {
            "openai-chat" if message["role"] == "tool" => {
                parts.push(Part::Result(message["tool_call_id"].plain(), message["content"].text().into()))
            }
            "openai-chat" => {
                assert!(!message["content"].plain().is_empty() || message["tool_calls"][0].is_object(), "{message}");
                parts.push(Part::Other);
                parts.extend(
                    message["tool_calls"]
                        .items()
                        .iter()
                        .map(|own| call(&own["id"], &own["function"]["name"], parsed(&own["function"]["arguments"]))),
                );
            }
            "openai-responses" => parts.push(match message["type"].text() {
                "function_call" => call(&message["call_id"], &message["name"], parsed(&message["arguments"])),
                "function_call_output" => Part::Result(message["call_id"].plain(), message["output"].text().into()),
                _ => Part::Other,
            }),
            "anthropic" => {
                assert_eq!(message["role"], ["user", "assistant"][position % 2]);
                assert!(!message["content"].items().is_empty());
                parts.extend(message["content"].items().iter().map(|block| match block["type"].text() {
                    "tool_use" => call(&block["id"], &block["name"], block["input"].clone()),
                    "tool_result" => Part::Result(block["tool_use_id"].plain(), block["content"].text().into()),
                    _ => {
                        assert_ne!(block["text"], "");
                        Part::Other
                    }
                }));
            }
            _ => {
                assert!(!message["parts"].items().is_empty());
                for part in message["parts"].items() {
                    if let Some(own) = part.get("functionCall") {
                        parts.push(call(&own["id"], &own["name"], own.get("args").cloned().unwrap_or(json!({}))));
                    } else if let Some(own) = part.get("functionResponse") {
                        assert!(own["response"].is_object());
                        parts.push(Part::Result(own["id"].plain(), own["response"].to_string()));
                    } else if message["role"] == "user" {
                        parts.push(Part::Other);
                    }
                }
            }
        }
    }
    let (mut sent, mut answered) = (Vec::<Sent>::new(), 0);
    for part in parts {
        match part {
            Part::Call(id, name, arguments) => {
                assert!(arguments.is_object());
                assert!(
                    (1..=64).contains(&name.len())
                        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
                );
                // Gemini pairs by order when it gave no ids.
                assert!(
                    protocol == "gemini" && id.is_empty() || !id.is_empty() && sent.iter().all(|other| other.id != id)
                );
                sent.push(Sent { id, name, arguments, result: String::new() });
            }
            Part::Result(id, result) => {
                assert_eq!(sent[answered].id, id);
                sent[answered].result = result;
                answered += 1;
            }
            Part::Other => assert_eq!(answered, sent.len(), "a call lacks its result in {body}"),
        }
    }
    assert_eq!(answered, sent.len(), "a call lacks its result in {body}");
    sent
}

/// Rows: settings, message, request, turn with two calls, request, answer.
pub fn answered() -> Run {
    let mut run = begin("system = 'Old.'");
    turn(&mut run, calls(&[("calculate", r#"{"expression":"6*7"}"#), ("get_current_time", "{}")]));
    turn(&mut run, text("42."));
    run
}

pub fn contents(run: &Run) -> Vec<String> {
    run.next_body()["messages"].items().iter().map(|message| message["content"].plain()).collect()
}
