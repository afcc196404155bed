//! Views whose code is not in the first page.

use super::*;
use crate::browser::parts::Loading;
use futures::FutureExt;
use wasm_bindgen_futures::spawn_local;

/// A view whose code loads on demand.
pub fn deferred<F: Copy + Send + Sync + 'static>(
    loading: Loading<F>,
    view: impl Fn(F) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    deferred_or(loading, view, |problem| {
        problem.map_or_else(|| hint("Loading…"), |problem| alert(move || problem.clone()))
    })
}

/// `meanwhile` stands in while the code loads, and is given the reason if that fails.
pub(super) fn deferred_or<F: Copy + Send + Sync + 'static>(
    loading: Loading<F>,
    view: impl Fn(F) -> AnyView + Send + Sync + 'static,
    meanwhile: impl Fn(Option<String>) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    fn erased(
        mut loading: Loading<Getter<AnyView>>,
        meanwhile: Box<dyn Fn(Option<String>) -> AnyView + Send + Sync>,
    ) -> AnyView {
        match (&mut loading).now_or_never() {
            Some(outcome) => outcome.map_or_else(|problem| meanwhile(Some(problem)), |view| view()),
            None => {
                let outcome = RwSignal::new(None::<Result<Getter<AnyView>, String>>);
                spawn_local(async move { drop(outcome.try_set(Some(loading.await))) });
                let shown = move || match outcome.get() {
                    Some(Ok(view)) => view(),
                    waiting => meanwhile(waiting.and_then(Result::err)),
                };
                keyed(move || outcome.read().is_some().to_string(), shown)
            }
        }
    }
    erased(
        Box::pin(async { loading.await.map(|loaded| Arc::new(move || view(loaded)) as Getter<AnyView>) }),
        Box::new(meanwhile),
    )
}

/// `panel!(part, function, app)` is `function(app)`, with its code in that part.
#[macro_export]
macro_rules! panel {
    ($part:ident, $function:expr, $app:expr) => {{
        let app = $app;
        deferred($crate::on_demand!($part, fn(App) -> AnyView, $function), move |view| view(app))
    }};
}
