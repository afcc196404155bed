//! Code that the first page does not need is cut out of the binary (`scripts/finish-site`) and fetched on first use.
//!
//! A function leaves the first page when `on_demand!` is the only way to reach it. The parts are `model`,
//! `markdown`, `evidence`, `extras` (saved work and the smaller tools), `panels` (the rest of the playground),
//! `sharing`, `course` (lessons), `formulas` and `grading`. Each new one multiplies the small files that parts share.

use futures::future::LocalBoxFuture;
use wasm_bindgen::prelude::*;

const MISSING: &str = "A part of Glassloop could not be fetched. Check your connection, then try again or reload.";

// The build points this name at `part_loader.ts`.
#[wasm_bindgen(module = "part-loader")]
extern "C" {
    /// The address of a file of this release.
    pub fn asset(file: &str) -> String;
    /// Imports one of this release's JavaScript modules.
    #[wasm_bindgen(catch)]
    pub async fn load(file: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = startWorker)]
    pub fn start_worker(name: &str) -> Result<web_sys::Worker, JsValue>;
    #[wasm_bindgen(js_name = noteFailure)]
    fn note_failure();
    #[wasm_bindgen(js_name = isReplaced)]
    async fn is_replaced() -> JsValue;
}

/// Calls a function of one of this release's modules, and awaits it if it is async.
pub async fn call(file: &str, function: &str, arguments: &[JsValue]) -> Result<JsValue, String> {
    let module = load(file).await.map_err(|_| missing())?;
    let function: js_sys::Function =
        js_sys::Reflect::get(&module, &function.into()).map_err(super::describe)?.unchecked_into();
    let value = function.apply(&JsValue::NULL, &arguments.iter().collect()).map_err(super::describe)?;
    wasm_bindgen_futures::JsFuture::from(js_sys::Promise::resolve(&value)).await.map_err(super::describe)
}

pub type Loading<F> = LocalBoxFuture<'static, Result<F, String>>;

/// Says that a file of this release is out of reach or damaged. If a new release has taken its place, the page reloads.
pub fn missing() -> String {
    note_failure();
    wasm_bindgen_futures::spawn_local(async {
        // Work is stored as it happens, so a reload loses none, unless storing has failed.
        if is_replaced().await.is_truthy() && !super::storage::has_failed() {
            leptos::prelude::window().location().reload().ok();
        }
    });
    MISSING.into()
}

/// Whether this reason comes from `missing`. That is the page's own fault, and nothing for a model to read.
pub fn is_missing(reason: &str) -> bool {
    reason.contains(MISSING)
}

/// `on_demand!(part, fn(A) -> B, function)` is a future of that function, which lives in the file named `part`.
/// A fourth argument is called in place of `missing`.
#[macro_export]
macro_rules! on_demand {
    ($part:ident, $type:ty, $function:expr) => {
        $crate::on_demand!($part, $type, $function, $crate::browser::parts::missing)
    };
    ($part:ident, $type:ty, $function:expr, $missing:expr) => {{
        #[cfg(not(debug_assertions))]
        #[wasm_split_helpers::wasm_split($part, fallible)]
        fn get() -> Result<$type, wasm_split_helpers::SplitLoaderError> {
            Ok($function)
        }
        // A development build is not cut into parts.
        #[cfg(debug_assertions)]
        async fn get() -> Result<$type, ()> {
            Ok($function)
        }
        let loading: $crate::browser::parts::Loading<$type> =
            Box::pin(async move { get().await.map_err(|_| $missing()) });
        loading
    }};
}
