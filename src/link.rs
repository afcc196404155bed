//! Work inside a link's fragment, which no server sees: `#work=VERSION.DATA`, where the data is deflated text in base64url.

pub mod files;

use crate::json::{self, Json};
use crate::lab::Lab;
use crate::limits::LINK;
use crate::object;
use crate::run::{Event, Run};
use crate::work::Work;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};
use std::io::Read;

pub const PREFIX: &str = "#work=";
const VERSION: u32 = 1;

/// Mail and chat programs cut longer links.
pub const LONGEST_TO_SEND: usize = 32_000;
/// What the largest QR code holds.
pub const LONGEST_TO_SCAN: usize = 2953;
/// Browsers refuse longer addresses.
pub const LONGEST_TO_OPEN: usize = 1_000_000;

pub fn pack(text: &str) -> Result<String, String> {
    LINK.check(text.len())?;
    let mut packed = Vec::new();
    ZlibEncoder::new(text.as_bytes(), Compression::default())
        .read_to_end(&mut packed)
        .map_err(|error| error.to_string())?;
    Ok(format!("{PREFIX}{VERSION}.{}", BASE64_URL_SAFE_NO_PAD.encode(packed)))
}

pub fn unpack(fragment: &str) -> Result<String, String> {
    let damaged = "The link is damaged or cut short. Ask for it again, or for the file.";
    let (version, data) = fragment.strip_prefix(PREFIX).and_then(|rest| rest.split_once('.')).ok_or(damaged)?;
    crate::limits::check_version("This link", version.parse().map_err(|_| damaged)?, VERSION)?;
    // A sentence's full stop or bracket often sticks to a link.
    let packed = BASE64_URL_SAFE_NO_PAD.decode(data.trim_end_matches(['.', ',', ')'])).map_err(|_| damaged)?;
    let mut bytes = Vec::new();
    ZlibDecoder::new(&packed[..]).take(LINK.bytes as u64 + 1).read_to_end(&mut bytes).map_err(|_| damaged)?;
    LINK.check(bytes.len())?;
    Ok(String::from_utf8(bytes).map_err(|_| damaged)?)
}

/// For someone else: the lab as a file would hold it, and perhaps its run.
pub fn shared(work: &Work, run: Option<&Run>) -> Result<String, String> {
    Ok(json::write(&object! {"lab": work.lab_to_share().to_toml()?, "run": run.map(Run::to_file)}))
}

/// For the same person in another tab: everything, as it is.
pub fn carried(work: &Work, run: &Run) -> String {
    json::write(&object! {"work": json::to_value(work), "run": run.to_file()})
}

pub fn open(fragment: &str) -> Result<(Work, Run), String> {
    let content = json::parse(&unpack(fragment)?)?;
    let run = content["run"].as_str().map(Run::from_file).transpose()?;
    let work = match (content.get("work"), &run) {
        (Some(work), _) => json::from_value::<Work>(work)?.received()?,
        (None, None) => Work::from_lab(Lab::from_toml(content["lab"].text())?),
        (None, Some(run)) => Work {
            is_recording: true,
            omitted: run.settings().omitted.clone(),
            ..Work::from_lab(Lab::from_toml(content["lab"].text())?)
        },
    };
    Ok((work, run.unwrap_or_default()))
}

/// Whether a link to this hosted file gives all that `shared` would: the same lab, and the same run if there is one.
pub fn is_hosted((file, file_run): &(Work, Run), work: &Work, run: Option<&Run>) -> bool {
    let has_same_model = file.lab.model.is_none() || file.lab.model == work.lab.model;
    let has_same_lab = Lab { model: file.lab.model.clone(), ..work.lab.clone() } == file.lab;
    // Opening a run that was under way adds a stop to it.
    let is_same_run = |run: &Run| {
        file_run.begins(run)
            && run.log()[file_run.log().len()..].iter().all(|entry| matches!(entry.event, Event::Stop { .. }))
    };
    has_same_lab && has_same_model && file.source == work.source && run.is_none_or(is_same_run)
}

/// None if the link is too long for one.
pub fn qr_code(link: &str) -> Option<String> {
    let code = qrcode::QrCode::with_error_correction_level(link, qrcode::EcLevel::L).ok()?;
    Some(code.render::<qrcode::render::svg::Color>().module_dimensions(4, 4).build())
}

/// A plain iframe, since course pages strip scripts.
pub fn iframe(link: &str, title: &str, height: u32) -> String {
    let [link, title] = [link, title].map(crate::markdown::escape);
    format!(
        "<iframe src=\"{link}\" title=\"{title}\" width=\"100%\" height=\"{height}\" style=\"border: 1px solid #ccc\" \
         allow=\"fullscreen; clipboard-write; loopback-network; local-network; local-network-access\" \
         sandbox=\"allow-scripts allow-same-origin allow-forms allow-downloads allow-popups allow-popups-to-escape-sandbox\"></iframe>"
    )
}
