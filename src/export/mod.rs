//! Taking work elsewhere: a lab as Python, a request as curl, a run as Markdown. None of them holds a key, and in each
//! a stranger's text stays text.

pub mod python;
mod python_source;
mod python_tools;

use crate::insight::transcript;
use crate::json::{self, Value};
use crate::protocol::{Key, Model};
use crate::run::Run;

/// A hosted provider's usual variable goes only to that provider. Any other server gets a variable of its own.
pub fn key_variable(model: &Model) -> String {
    let provider = model.provider();
    format!("{}_API_KEY", if provider.is_hosted() { provider.id.to_ascii_uppercase() } else { "LLM".into() })
}

/// With a byte-order mark, without which Excel garbles anything but English.
pub fn csv(rows: Vec<Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::from("\u{feff}"));
    // A spreadsheet would run a cell that starts like a formula.
    let inert =
        |cell: String| if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell };
    for row in rows {
        writer.write_record(row.into_iter().map(inert)).ok();
    }
    String::from_utf8(writer.into_inner().unwrap_or_default()).unwrap_or_default()
}

/// For a POSIX shell.
pub fn curl(model: &Model, url: &str, body: &Value) -> String {
    let quoted = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
    // The address may come from a stranger's run file, so it decides whose key is named.
    let variable = key_variable(&Model { base_url: url.into(), ..Model::default() });
    let headers = model.protocol.headers(&Key::from_pasted(&format!("${variable}")));
    let headers: String = headers.iter().map(|(name, value)| format!("  --header \"{name}: {value}\" \\\n")).collect();
    format!(
        "curl --no-buffer --globoff --url {} \\\n{headers}  --header 'content-type: application/json' \\\n  --data-raw {}",
        quoted(url),
        quoted(&json::pretty(body))
    )
}

pub fn markdown(run: &Run, date: &str) -> String {
    let mut text = format!("# A Glassloop run\n\n{date}\n");
    for line in transcript::lines(run) {
        let longest = line.text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
        let (fence, mark) = (
            "`".repeat(longest.max(2) + 1),
            if line.mark.is_empty() { String::new() } else { format!(" ({})", line.mark) },
        );
        text += &format!("\n**{}**{mark}\n\n{fence}text\n{}\n{fence}\n", line.role, line.text);
    }
    format!("{text}\n{}", transcript::credit(run)).trim_end().to_string() + "\n"
}
