//! Decides what the page opens with: saved work, the file in its URL, or the example.

use crate::browser::store::Store;
use crate::browser::{files, parse_url, query};
use crate::lab::{self, Lab};
use crate::limits::{self, Limit};
use crate::on_demand;
use crate::run::Run;
use crate::words::{excerpt, fingerprint};
use crate::work::Work;

#[derive(Clone, Copy)]
pub enum Kind {
    Lab,
    Run,
}

impl Kind {
    pub fn limit(self) -> Limit {
        match self {
            Self::Lab => limits::LAB_FILE,
            Self::Run => limits::RUN_FILE,
        }
    }

    pub async fn read(self, bytes: Vec<u8>) -> Result<(Work, Run), String> {
        let text = files::decode(bytes)?;
        if text.trim_start().starts_with('<') {
            return Err("It is a web page. Use the address of the raw file.".into());
        }
        let (work, run) = match self {
            Self::Lab => (Work::from_lab(Lab::from_toml(&text)?), Run::default()),
            Self::Run => {
                let run = on_demand!(extras, fn(&str) -> Result<Run, String>, Run::from_file).await?(&text)?;
                (Work::from_run(&run), run)
            }
        };
        Ok((Work { source_print: fingerprint(&text), ..work }, run))
    }
}

pub struct Opened {
    pub store: Store,
    pub work: Work,
    pub run: Run,
    /// The file as its author has it now, if saved work was restored in its place and it has changed since.
    pub newer: Option<(Work, Run)>,
    pub problem: String,
}

pub fn cannot_open(name: &str, reason: &str) -> String {
    format!("Cannot open {}. {reason}", excerpt(name, 200))
}

pub async fn open_page() -> Opened {
    let named = query("run").map(|url| (Kind::Run, url)).or(query("lab").map(|url| (Kind::Lab, url)));
    let address =
        named.as_ref().map(|(_, url)| parse_url(url).map_or(url.clone(), |url| url.href())).unwrap_or_default();
    let load = async {
        let Some((kind, url)) = &named else { return Kind::Lab.read(lab::EXAMPLE.into()).await };
        let read = async {
            let (work, run) = kind.read(files::fetch(&address, kind.limit()).await?).await?;
            Ok((Work { address: address.clone(), ..work }, run))
        };
        read.await.map_err(|reason: String| cannot_open(url, &reason))
    };
    let (file, (store, saved, trouble)) = futures::future::join(load, restore(&address)).await;
    let problem = file
        .as_ref()
        .err()
        .cloned()
        .or(trouble)
        .or(query("lesson").map(|url| cannot_open(&url, "This version has no lessons.")))
        .unwrap_or_default();
    let ((work, run), newer) = match (saved, file.ok()) {
        (Some(saved), file) => {
            let newer = file.filter(|(work, _)| work.source_print != saved.0.source_print);
            (saved, newer)
        }
        (None, file) => {
            store.begin();
            (file.unwrap_or_default(), None)
        }
    };
    Opened { store, work, run, newer, problem }
}

async fn restore(address: &str) -> (Store, Option<(Work, Run)>, Option<String>) {
    let store = Store::open(address).await;
    let (records, problem) = store.list().await;
    let last = store.last_id();
    let Some(record) = records.iter().find(|record| Some(&record.id) == last.as_ref()).or(records.first()) else {
        return (store, None, problem);
    };
    match store.resume(&record.id).await {
        Ok(saved) => (store, Some(saved), problem),
        Err(reason) => (store, None, Some(cannot_open("your saved work", &reason))),
    }
}
