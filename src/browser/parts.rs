//! Code that the first page does not need is cut out of the binary (`scripts/finish-site`) and fetched on first use.
//!
//! A function leaves the first page when `on_demand!` is the only way to reach it. The parts are `model`,
//! `markdown`, `evidence`, `extras` (saved work and the smaller tools) and `panels` (the rest). Each new one multiplies
//! the small files that parts share.

use futures::future::LocalBoxFuture;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(inline_js = "export const asset = (file) => new URL(file, import.meta.url).href;
export const load = (file) => import(asset(file));")]
extern "C" {
    /// The address of a file of this release.
    pub fn asset(file: &str) -> String;
    /// Imports one of this release's JavaScript modules.
    #[wasm_bindgen(catch)]
    pub async fn load(file: &str) -> Result<JsValue, JsValue>;
}

pub type Loading<F> = LocalBoxFuture<'static, Result<F, String>>;

pub const MISSING: &str =
    "A part of Glassloop could not be fetched. Check your connection, or reload: your work is saved.";

/// `on_demand!(part, fn(A) -> B, function)` is a future of that function, which lives in the file named `part`.
#[macro_export]
macro_rules! on_demand {
    ($part:ident, $type:ty, $function:expr) => {{
        #[wasm_split_helpers::wasm_split($part, fallible)]
        fn get() -> Result<$type, wasm_split_helpers::SplitLoaderError> {
            Ok($function)
        }
        let loading: $crate::browser::parts::Loading<$type> =
            Box::pin(async { get().await.map_err(|_| $crate::browser::parts::MISSING.into()) });
        loading
    }};
}
