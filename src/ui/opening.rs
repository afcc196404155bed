//! Decides what the page opens with: saved work, the file or the work in its URL, or the example.

use crate::browser::store::Store;
use crate::browser::{embed, files, fragment, is_reloaded, query, resolve, site};
use crate::lab::{self, Lab};
use crate::lesson::submission;
use crate::limits::{self, Limit};
use crate::run::Run;
use crate::words::{excerpt, fingerprint};
use crate::work::Work;
use crate::{link, on_demand};
use futures::future::LocalBoxFuture;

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
        if text.trim_start_matches('\u{feff}').trim_start().starts_with('<') {
            return Err(match text.contains(submission::OPENING) {
                true => "It is a lesson's file. Open that lesson, and use its Files menu.".into(),
                false => "It is a web page. Use the address of the raw file.".into(),
            });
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
    /// Whether those two are saved work.
    pub is_saved: bool,
    /// The file as its author has it now, if saved work was restored in its place and it has changed since.
    pub newer: Option<(Work, Run)>,
    pub problem: String,
    pub note: String,
}

impl Opened {
    /// A link to a run opens that run, whatever was done on this page since. Gives the file back if the saved work goes
    /// on from it.
    async fn go_back_to(&mut self, (work, run): (Work, Run)) -> Option<(Work, Run)> {
        if run.begins(&self.run) {
            return Some((work, run));
        }
        self.note = "This is the run that the link holds. Your own work on this page is under \"Saved runs\".".into();
        // It was saved when it was left, and must not be saved once more on each visit.
        for record in self.store.list().await.0 {
            if record.work.is_recording
                && record.turns == run.turns().count()
                && self.store.run(&record.id).await.is_ok_and(|saved| saved.log() == run.log())
                && let Ok(saved) = self.store.resume(&record.id).await
            {
                (self.work, self.run) = saved;
                return None;
            }
        }
        self.store.begin_visit();
        (self.work, self.run) = (work, run);
        None
    }
}

pub fn cannot_open(name: &str, reason: &str) -> String {
    format!("Cannot open {}. {reason}", excerpt(name, 200))
}

pub async fn open_page() -> Opened {
    let named = query("run").map(|url| (Kind::Run, url)).or(query("lab").map(|url| (Kind::Lab, url)));
    let address = named.as_ref().map(|(_, url)| resolve(url, &site())).unwrap_or_default();
    let link = Some(fragment()).filter(|fragment| fragment.starts_with(link::PREFIX));
    let fetch = async {
        let Some((kind, url)) = &named else { return Kind::Lab.read(lab::EXAMPLE.into()).await };
        let read = async {
            let (work, run) = kind.read(files::fetch(&address, kind.limit()).await?).await?;
            Ok((Work { address: address.clone(), ..work }, run))
        };
        read.await.map_err(|reason: String| cannot_open(url, &reason))
    };
    let load = async {
        match &link {
            Some(link) => open_link(link, fetch).await.map_err(|reason| cannot_open("this link", &reason)),
            None => fetch.await,
        }
    };
    let source = link.as_ref().map_or(address.clone(), |link| format!("{address}#{}", fingerprint(link)));
    let is_lecture = query("present").is_some() && !source.is_empty();
    let saved = async {
        let store = Store::open(&source).await;
        (store.last_id().is_none(), restore(store).await)
    };
    let (file, (is_new_visit, mut opened)) = futures::future::join(load, saved).await;
    // A slide loads its frame anew each time, which is no new visit.
    let is_link_followed = is_new_visit || !is_reloaded() && !embed::is_framed();
    match (file, opened.is_saved) {
        (Err(reason), _) => opened.problem = reason,
        // A lecture opens as it was prepared, and not where its rehearsal ended. Only a reload goes on from there.
        (Ok(file), true) if is_lecture && is_new_visit => {
            opened.store.begin_visit();
            (opened.work, opened.run) = file;
        }
        (Ok(file), true) => {
            type GoBack = for<'a> fn(&'a mut Opened, (Work, Run)) -> LocalBoxFuture<'a, Option<(Work, Run)>>;
            let file = match on_demand!(extras, GoBack, |opened, file| Box::pin(opened.go_back_to(file))).await {
                Ok(go_back) if is_link_followed => go_back(&mut opened, file).await,
                _ => Some(file),
            };
            opened.newer = file.filter(|(work, _)| work.source_print != opened.work.source_print);
        }
        (Ok(file), false) => (opened.work, opened.run) = file,
    }
    opened
}

async fn open_link(link: &str, file: impl Future<Output = Result<(Work, Run), String>>) -> Result<(Work, Run), String> {
    let (work, run) = on_demand!(sharing, fn(&str) -> Result<(Work, Run), String>, link::open).await?(link)?;
    // A link may use only the data files that the lab at its address names itself. Otherwise a stranger's link could
    // have this browser read any private file for a stranger's model.
    let file = if work.lab.data.is_empty() { None } else { file.await.ok() };
    let file = file.filter(|(own, _)| {
        work.lab.data.iter().all(|name| own.lab.data.contains(name))
            && work.lab.variant.iter().all(|variant| variant.get("data").is_none())
            && work.original.data.iter().all(|name| own.lab.data.contains(name))
    });
    Ok((
        Work { address: file.map(|(own, _)| own.address).unwrap_or_default(), source_print: String::new(), ..work },
        run,
    ))
}

/// The conversation that this tab or embed had open last. Without one, the work is empty.
pub async fn restore(store: Store) -> Opened {
    let last = store.last_id();
    restore_preferring(store, last).await
}

/// The latest conversation, whichever tab it was in.
pub async fn restore_latest(store: Store) -> Opened {
    restore_preferring(store, None).await
}

async fn restore_preferring(store: Store, id: Option<String>) -> Opened {
    let ((records, problem), embed) = (store.list().await, embed::identity());
    let own = records.iter().find(|record| Some(&record.id) == id.as_ref());
    let own = own.or_else(|| records.iter().find(|record| embed.owns(record)));
    store.begin();
    let saved = match (own, records.iter().find(|record| embed.inherits(record))) {
        (Some(record), _) => store.resume(&record.id).await.map(Some),
        (None, Some(record)) => store.load(&record.id).await.map(Some),
        (None, None) => Ok(None),
    };
    let problem = saved.as_ref().err().map(|reason| cannot_open("your saved work", reason)).or(problem);
    let saved = saved.ok().flatten();
    let (is_saved, (work, run)) = (saved.is_some(), saved.unwrap_or_default());
    Opened { store, work, run, is_saved, newer: None, problem: problem.unwrap_or_default(), note: String::new() }
}
