//! Takes in whatever the grader gives: the lesson, its data, the key, submissions, folders and zips.

use super::origin::Origin;
use super::{Grading, reading};
use crate::browser::files;
use crate::grading::archive::{self, Archive};
use crate::json::Json;
use crate::lesson::Lesson;
use crate::limits::{DATA_FILE, KEY_FILE, LESSON_FILE, ZIP_FILE};
use crate::ui::opening::cannot_open;
use async_lock::Mutex;
use leptos::prelude::*;
use std::cell::RefCell;
use std::rc::Rc;
use unicode_normalization::UnicodeNormalization;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{DataTransfer, File};

/// A second drop waits for the first.
static TURN: Mutex<()> = Mutex::new(());

// A dropped folder is reached only through callbacks, and only while the drop lasts.
#[wasm_bindgen(inline_js = "
const below = async (entry) => {
  if (entry.isFile) return [Object.assign(await new Promise((take, fail) => entry.file(take, fail)), { droppedPath: entry.fullPath.slice(1) })];
  const [reader, found] = [entry.createReader(), []];
  for (let some; (some = await new Promise((take, fail) => reader.readEntries(take, fail))).length; ) found.push(...some);
  return (await Promise.all(found.map(below))).flat();
};
export const dropped_files = (data) =>
  Promise.all([...data.items].map((item) => { const entry = item.webkitGetAsEntry(); return entry ? below(entry) : (item.getAsFile() ?? []); })).then((all) => all.flat());")]
extern "C" {
    fn dropped_files(data: &DataTransfer) -> js_sys::Promise;
}

/// A drop is the grader's own material only if it holds nothing else. Otherwise a student's file could become the
/// lesson, its data or the key.
pub fn take_dropped(grading: Grading, data: &DataTransfer) {
    let listing = JsFuture::from(dropped_files(data));
    spawn_local(async move {
        match listing
            .await
            .map(|list| js_sys::Array::from(&list).iter().map(JsCast::unchecked_into).collect::<Vec<File>>())
        {
            Ok(files)
                if files.iter().all(|file| {
                    path_of(file) == file.name() && [".md", ".toml"].iter().any(|ending| is(file, ending))
                }) =>
            {
                take_material(grading, files)
            }
            Ok(files) => take_submissions(grading, files),
            Err(error) => grading.desk.problem.set(cannot_open("what was dropped", &crate::browser::describe(error))),
        }
    });
}

/// The lesson, its data files and the key, in any order and at any time.
pub fn take_material(grading: Grading, mut files: Vec<File>) {
    in_turn(grading, async move {
        let (mut problems, mut rows_are_stale) = (Vec::new(), false);
        files.sort_by_key(|file| !is(file, ".md"));
        for file in files {
            let lesson = untrack(|| grading.lesson());
            let is_named = |path: &&String| path.rsplit('/').next().unwrap_or("").nfc().eq(file.name().nfc());
            let outcome = match lesson.exercises().flat_map(|own| &own.lab.data).find(is_named) {
                _ if is(&file, ".md") => take_lesson(grading, &file).await,
                _ if is(&file, ".toml") => {
                    let text = files::read(&file, KEY_FILE).await.and_then(files::decode);
                    text.map(|text| grading.waiting_key.set(Some(text)))
                }
                Some(name) => DATA_FILE
                    .check(file.size() as usize)
                    .map(|()| grading.desk.work.write().files.set(name, grading.desk.store().hold_file(&file).into())),
                None => Err("It is not a lesson (.md), a key (.toml) or a data file that the lesson names.".into()),
            };
            rows_are_stale |= outcome.is_ok() && !is(&file, ".toml");
            problems.extend(outcome.err().map(|reason| cannot_open(&file.name(), &reason)));
        }
        problems.extend(reading::use_key(grading).await);
        if rows_are_stale {
            reading::read_again(grading).await;
        }
        problems
    });
}

/// One of the site's lessons, which the grader has chosen.
pub fn take_listed(grading: Grading, lesson: Lesson, address: String) {
    in_turn(grading, async move {
        grading.is_chosen.set_value(true);
        super::name_in_address(&address);
        reading::change_lesson(grading, lesson, address).await
    });
}

pub fn take_name_encoding(grading: Grading, label: String) {
    in_turn(grading, async move {
        grading.name_encoding.set(label);
        reading::read_again(grading).await;
        Vec::new()
    });
}

pub fn take_submissions(grading: Grading, files: Vec<File>) {
    in_turn(grading, async move {
        let (mut problems, mut origins) = (Vec::new(), Vec::new());
        for file in files.into_iter().filter(|file| !archive::is_litter(&path_of(file))) {
            if !is(&file, ".zip") {
                origins.push(Origin::File(path_of(&file), file));
                continue;
            }
            match files::read(&file, ZIP_FILE).await.and_then(Archive::open) {
                Ok((archive, list)) => {
                    let archive = Rc::new(RefCell::new(archive));
                    origins
                        .extend(list.into_iter().map(|(position, path)| Origin::Zip(path, archive.clone(), position)));
                }
                Err(reason) => problems.push(cannot_open(&path_of(&file), &reason)),
            }
        }
        problems.extend(reading::add(grading, origins).await);
        problems
    });
}

/// `work` gives what is wrong, other than with single submissions.
fn in_turn(grading: Grading, work: impl Future<Output = Vec<String>> + 'static) {
    spawn_local(async move {
        let _turn = TURN.lock().await;
        grading.progress.set("Reading…".into());
        grading.desk.problem.set(work.await.join(" "));
        grading.progress.set(String::new());
    });
}

fn is(file: &File, ending: &str) -> bool {
    file.name().to_lowercase().ends_with(ending)
}

/// With its folders, which often hold the student's name.
fn path_of(file: &File) -> String {
    let read = |name: &str| js_sys::Reflect::get(file, &name.into()).ok()?.as_string().filter(|path| !path.is_empty());
    read("droppedPath").or_else(|| read("webkitRelativePath")).unwrap_or_else(|| file.name())
}

async fn take_lesson(grading: Grading, file: &File) -> Result<(), String> {
    let lesson = Lesson::read(&files::decode(files::read(file, LESSON_FILE).await?)?)?;
    if lesson.blocks().all(|block| block.id().is_empty()) {
        return Err("It has no labs and no questions, so it is no lesson to grade.".into());
    }
    grading.is_chosen.set_value(true);
    super::name_in_address("");
    grading.take_lesson(lesson, String::new()).await;
    Ok(())
}
