//! The page's one connection to IndexedDB. Nothing that it writes holds a key, and it notices when the browser or the
//! user has cleared it.

use super::{keys, time};
use idb::{
    Cursor, Database, DatabaseEvent, Factory, KeyRange, ObjectStore, ObjectStoreParams, Request, TransactionMode,
};
use js_sys::JsString;
use leptos::prelude::{ArcTrigger, Notify};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::Blob;

const ITEMS: &str = "items";
/// The key of a random text that goes missing, or changes, only when the storage has been cleared.
const MARKER: &str = "marker";
const UNREADABLE: &str = "The browser's storage cannot be read.";
const BLOCKED: &str = "The browser blocks storage here.";

thread_local! {
    static DATABASE: RefCell<Option<Rc<Database>>> = const { RefCell::new(None) };
    static IS_RECONNECTING: Cell<bool> = const { Cell::new(false) };
    static KNOWN_MARKER: RefCell<Option<String>> = const { RefCell::new(None) };
    static CLEARED: ArcTrigger = ArcTrigger::new();
    static HAS_FAILED: Cell<bool> = const { Cell::new(false) };
}

pub enum Change {
    Put(String, String),
    PutFile(String, Blob),
    /// Everything whose key starts with this.
    Delete(String),
}

/// Whether anything that this page was asked to store may be lost with it.
pub fn has_failed() -> bool {
    HAS_FAILED.get()
}

/// Fires when what was stored may be gone, so that whoever still holds it stores it again.
pub fn cleared() -> ArcTrigger {
    CLEARED.with(Clone::clone)
}

/// Returns whether there is a connection.
pub async fn connect() -> bool {
    if database().is_err()
        && let Some(Ok(opened)) = time::within(3.0, open()).await
    {
        DATABASE.set(Some(Rc::new(opened)));
        KNOWN_MARKER.set(values(MARKER).await.ok().and_then(|found| found.first()?.as_string()));
    }
    database().is_ok()
}

async fn open() -> Result<Database, idb::Error> {
    let mut request = Factory::new()?.open("glassloop", Some(1))?;
    request.on_upgrade_needed(|event| {
        event.database().and_then(|database| database.create_object_store(ITEMS, ObjectStoreParams::new())).ok();
    });
    let mut database = request.await?;
    database.on_close(|_| reconnect());
    database.on_version_change(|_| reconnect());
    database.forget_callbacks();
    Ok(database)
}

fn reconnect() {
    // An open connection would hold up the deletion until this page closes, and take its latest work along.
    if let Some(database) = DATABASE.take() {
        database.close();
    }
    if IS_RECONNECTING.replace(true) {
        return;
    }
    spawn_local(async {
        time::sleep(100).await;
        let is_connected = connect().await;
        IS_RECONNECTING.set(false);
        if is_connected {
            cleared().notify();
        }
    });
}

fn database() -> Result<Rc<Database>, String> {
    DATABASE.with_borrow(Clone::clone).ok_or_else(|| BLOCKED.into())
}

/// Makes all of the changes or none. They are under way before this returns, so a reload right now loses nothing.
pub fn write(changes: Vec<Change>) -> impl Future<Output = Result<(), String>> {
    let transaction = database().and_then(|database| {
        database.transaction(&[ITEMS], TransactionMode::ReadWrite).map_err(|_| String::from(BLOCKED))
    });
    if transaction.is_err() {
        reconnect();
    }
    let expected = KNOWN_MARKER.with_borrow(Clone::clone);
    let started = transaction.map(|transaction| -> Result<_, idb::Error> {
        let items = transaction.object_store(ITEMS)?;
        let marker = items.get(JsValue::from(MARKER))?;
        changes.into_iter().try_for_each(|change| apply(&items, change))?;
        Ok((marker, transaction.commit()?.into_future()))
    });
    async move {
        let is_committed = match started.inspect_err(|_| HAS_FAILED.set(true))? {
            Ok((marker, commit)) => {
                let is_committed = commit.await.is_ok_and(|result| result.is_committed());
                if is_committed {
                    check_marker(expected, marker.result().ok().and_then(|found| found.as_string()));
                }
                is_committed
            }
            Err(_) => false,
        };
        HAS_FAILED.set(HAS_FAILED.get() || !is_committed);
        if is_committed { Ok(()) } else { Err("The browser's storage is full or blocked.".into()) }
    }
}

fn apply(items: &ObjectStore, change: Change) -> Result<(), idb::Error> {
    match change {
        Change::Put(key, text) => items.put(&keys::blanked(&text).into(), Some(&key.into())).map(drop),
        Change::PutFile(key, file) => items.put(&file, Some(&key.into())).map(drop),
        Change::Delete(prefix) => items.delete(starting_with(&prefix)?).map(drop),
    }
}

fn check_marker(expected: Option<String>, found: Option<String>) {
    let is_handled = KNOWN_MARKER.with_borrow(|known| *known != expected);
    if is_handled || found.is_some() && found == expected {
        return;
    }
    let marker = found.unwrap_or_else(super::store::new_id);
    KNOWN_MARKER.set(Some(marker.clone()));
    let put = |database: Rc<Database>| {
        let items = database.transaction(&[ITEMS], TransactionMode::ReadWrite)?.object_store(ITEMS)?;
        apply(&items, Change::Put(MARKER.into(), marker))
    };
    database().map(put).ok();
    cleared().notify();
}

/// What is stored under the keys that start with this, in their order.
pub async fn values(prefix: &str) -> Result<Vec<JsValue>, String> {
    let database = database()?;
    let read = async {
        let items = database.transaction(&[ITEMS], TransactionMode::ReadOnly)?.object_store(ITEMS)?;
        items.get_all(Some(starting_with(prefix)?.into()), None)?.await
    };
    read.await.map_err(|_| UNREADABLE.into())
}

/// The texts under the keys that start with this, each with its key.
pub async fn entries(prefix: &str) -> Result<Vec<(String, String)>, String> {
    let mut entries = Vec::new();
    let mut add = |at: &Cursor| {
        entries.extend(at.key()?.as_string().zip(at.value()?.as_string()));
        Ok(())
    };
    visit(prefix, TransactionMode::ReadOnly, &mut add).await?;
    Ok(entries)
}

/// Takes the keys out of what was stored before they were known. One transaction, so that it undoes no later save.
pub async fn blank_keys() -> Result<(), String> {
    let secrets = keys::secrets();
    let mut blank = |at: &Cursor| {
        let value = at.value()?;
        let leak = value.dyn_ref::<JsString>().filter(|text| secrets.iter().any(|key| text.includes(key, 0)));
        leak.map_or(Ok(()), |text| at.update(&keys::blanked(&String::from(text)).into()).map(drop))
    };
    visit("", TransactionMode::ReadWrite, &mut blank).await
}

async fn visit(
    prefix: &str,
    mode: TransactionMode,
    each: &mut dyn FnMut(&Cursor) -> Result<(), idb::Error>,
) -> Result<(), String> {
    let database = database()?;
    let walk = async {
        let items = database.transaction(&[ITEMS], mode)?.object_store(ITEMS)?;
        let mut cursor = items.open_cursor(Some(starting_with(prefix)?.into()), None)?.await?;
        while let Some(at) = cursor {
            each(&at)?;
            cursor = at.next(None)?.await?;
        }
        Ok(())
    };
    walk.await.map_err(|_: idb::Error| UNREADABLE.into())
}

fn starting_with(prefix: &str) -> Result<KeyRange, idb::Error> {
    KeyRange::bound(&prefix.into(), &format!("{prefix}\u{ffff}").into(), None, None)
}
