//! Web Locks, by which only one tab writes a conversation.

use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = ["navigator", "locks"], js_name = request)]
    fn request_lock(name: &str, options: &JsValue, granted: &JsValue) -> Result<Promise, JsValue>;
}

/// Held until dropped, or until the tab closes.
pub struct Lock(Function);

impl Drop for Lock {
    fn drop(&mut self) {
        self.0.call0(&JsValue::NULL).ok();
    }
}

/// None if another tab holds it, or if the page is not on https and so has no locks.
pub async fn lock(id: &str) -> Option<Lock> {
    let (lock, granted) = ask_for_lock(id)?;
    granted.await.ok()?.is_truthy().then_some(lock)
}

/// Not without https, nor where storage is blocked.
pub async fn is_possible() -> bool {
    lock(&super::store::new_id()).await.is_some()
}

/// With the answer, which need not be waited for.
pub fn ask_for_lock(id: &str) -> Option<(Lock, JsFuture)> {
    let pending = || {
        let mut settle = None;
        let promise = Promise::new(&mut |resolve, _| settle = Some(resolve));
        Some((promise, settle?))
    };
    let ((released, release), (granted, grant)) = (pending()?, pending()?);
    let on_answer = Closure::once_into_js(move |lock: JsValue| grant.call1(&JsValue::NULL, &lock).map(|_| released));
    let options = js_sys::JSON::parse(r#"{"ifAvailable": true}"#).ok()?;
    let request = request_lock(&format!("glassloop {id}"), &options, &on_answer).ok()?;
    // The request itself is refused where storage is blocked.
    let answer = JsFuture::from(Promise::race(&js_sys::Array::of2(&granted, &request)));
    Some((Lock(release), answer))
}
