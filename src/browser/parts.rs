//! Code that the first page does not need is cut out of the binary (`scripts/finish-site`) and fetched on first use.
//!
//! A function leaves the first page when `on_demand!` is the only way to reach it.

use futures::future::LocalBoxFuture;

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
