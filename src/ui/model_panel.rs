//! Who answers: a script, a model with its provider and key, or the person.

use super::app::App;
use super::connection;
use super::widgets::*;
use crate::browser::embed::Freedom;
use crate::browser::{host_of, is_loopback, sign_in};
use crate::panel;
use crate::protocol::{Model, PROVIDERS, Protocol, Provider};
use crate::run::Source;
use crate::words::count;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::spawn_local;

pub fn view(app: App) -> AnyView {
    let is_free = !Freedom::of_page().is_limited();
    group(
        "panel who-answers",
        [
            heading("Who answers"),
            // Where the lab has no model of its own, the student must still be able to choose one.
            lockable(move || !is_free && app.work.read().original.model.is_some(), sources(app)),
            show(move || app.work.read().source == Source::Model, move || fields(app)),
            show(move || app.keys.any(), move || forget_keys(app, move || vec![app])),
        ],
    )
}

pub fn sources(app: App) -> AnyView {
    let (is, radio) = (move |source| move || app.work.read().source == source, Toggle::radio());
    let choice = move |label, source| toggle(radio, label, is(source), move |_| app.edit(|work| work.source = source));
    let has_recording = move || is(Source::Recording)() || app.recording.read().is_some();
    all([
        choices(
            "Who answers",
            all([
                show(move || !app.work.read().lab.script.is_empty(), move || choice("Script", Source::Script)),
                show(has_recording, move || choice("Recording", Source::Recording)),
                choice("A model", Source::Model),
                choice("You are the model", Source::Person),
            ]),
        ),
        show(is(Source::Script), || hint("Replies written in advance. The tools really run.")),
        show(is(Source::Person), || hint("You see what a model would see, and write its reply.")),
    ])
}

pub fn choices(label: &'static str, radios: AnyView) -> AnyView {
    view! { <div class="choices" role="radiogroup" aria-label=label>{radios}</div> }.into_any()
}

pub fn fields(app: App) -> AnyView {
    panel!(model, model_fields, app)
}

pub fn forget_keys(app: App, labs: impl Live<Vec<App>>) -> AnyView {
    button("Forget my keys", "quiet", move || {
        for lab in labs() {
            // A loop that is under way holds its key.
            if lab.driver.has_task() {
                lab.driver.stop();
            }
            lab.stop_experiment();
        }
        app.keys.forget_all();
    })
}

fn model_fields(app: App) -> AnyView {
    spawn_local(async { drop(crate::browser::driver::load_model_code().await) });
    let list = ModelList { app, names: RwSignal::default(), note: RwSignal::default(), listed: RwSignal::default() };
    let provider = move || app.model().provider();
    let providers = PROVIDERS.iter().map(|provider| (provider.id.into(), provider.name.into())).collect();
    let choose = move |id: String| {
        Provider::named(&id).inspect(|provider| app.set_model(provider.model("")));
        list.load();
    };
    let names = move || all(list.names.get().into_iter().map(|name| view! { <option value=name /> }.into_any()));
    let is_fixed = move || Freedom::of_page().is_limited() && app.work.read().original.model.is_some();
    let is_hidden = move || Freedom::of_page() == Freedom::Hidden && is_fixed();
    let name = move || {
        let field =
            Field { placeholder: "Search, or type a name", list: "models", when_done: true, ..Field::new("Model") };
        let field = field.view(move || app.model().name, move |typed| app.set_model(app.model().renamed(&typed)));
        view! { <div on:focusin=move |_| list.load()>{field} <datalist id="models">{live(names)}</datalist></div> }
            .into_any()
    };
    let has_own_address = move || !provider().is_hosted() || !is_usual(&app.model());
    let server = move || {
        all([
            show(move || has_own_address() && !is_hidden(), move || lockable(is_fixed, address(app))),
            key_fields(app),
            lockable(is_fixed, name()),
            live(move || hint(&list.note.read())),
            connection::test(app),
        ])
    };
    all([
        when(!is_hidden(), || lockable(is_fixed, select("Provider", providers, move || provider().id.into(), choose))),
        show(move || !app.model().is_in_tab(), server),
        show(move || app.model().is_in_tab(), move || panel!(panels, super::in_tab_panel::view, app)),
    ])
}

/// Whether requests go where this provider's always do.
fn is_usual(model: &Model) -> bool {
    model.request_url() == model.provider().model(&model.name).request_url()
}

fn address(app: App) -> AnyView {
    let field = Field { placeholder: "https://gateway.example.edu/v1", when_done: true, ..Field::new("Base URL") };
    let problem = RwSignal::new(String::new());
    let set_url = move |typed: String| {
        let typed = typed.trim();
        let scheme = if typed.contains("://") {
            ""
        } else if is_loopback(&format!("http://{typed}")) {
            "http://"
        } else {
            "https://"
        };
        let model =
            Model { base_url: format!("{scheme}{typed}"), provider: app.model().provider().id.into(), ..app.model() };
        // A refused address might hold a key, so it is not kept.
        let checked = model.check_url();
        problem.set(checked.err().unwrap_or_default().into());
        // A key typed before any address was meant for this one. Typing it was the user's own act.
        if checked.is_ok() && app.model().base_url.is_empty() && !app.keys.typed("").is_empty() {
            app.keys.set(&model.base_url, &app.keys.typed(""));
            app.keys.set("", "");
        }
        app.set_model(if checked.is_ok() { model } else { Model { base_url: String::new(), ..model } });
    };
    let protocols = Protocol::ALL.iter().map(|(_, id, name)| (id.to_string(), name.to_string())).collect();
    let protocol =
        move || Protocol::ALL.iter().find(|(own, ..)| *own == app.model().protocol).map_or("", |(_, id, _)| id).into();
    let set_protocol = move |chosen: String| {
        let chosen = Protocol::ALL.iter().find(|(_, id, _)| *id == chosen);
        chosen.inspect(|(protocol, ..)| app.set_model(Model { protocol: *protocol, ..app.model() }));
    };
    let usual = move || {
        let provider = app.model().provider();
        let restore = move || app.set_model(provider.model(&app.model().name));
        let text = format!("{}'s usual address is {}.", provider.name, provider.base_url);
        let is_mistyped = provider.is_hosted() && app.model().base_url.trim_end_matches('/') != provider.base_url;
        when(is_mistyped, || group("head", [hint(&text), button("Use it", "quiet", restore)]))
    };
    all([
        field.view(move || app.model().base_url, set_url),
        alert(move || problem.get()),
        live(usual),
        select("Protocol", protocols, protocol, set_protocol),
    ])
}

fn key_fields(app: App) -> AnyView {
    let (keys, url) = (app.keys, move || app.model().base_url);
    let about = move || {
        let model = app.model();
        let provider = model.provider();
        let text = match model.check_url() {
            Err(_) => "A key belongs to one server. Enter its base URL.".into(),
            Ok(()) if is_loopback(&model.base_url) => "A server on this machine needs no key.".into(),
            Ok(()) if provider.id == "custom" && app.work.read().original.model.as_ref() == Some(&model) => {
                format!(
                    "Paste the class token that your instructor gave you. It goes only to {}.",
                    host_of(&model.base_url)
                )
            }
            Ok(()) => format!("The key goes only to {}. ", host_of(&model.base_url)),
        };
        let get_one = when(provider.is_hosted(), || link(provider.key_page, "Get a key"));
        view! { <p class="hint">{text} {get_one}</p> }.into_any()
    };
    let sign_in = move || {
        let model = app.model();
        let signing_in = sign_in::start(model.clone());
        spawn_local(async move { app.report(signing_in.await.map(|key| keys.set(&model.base_url, &key))) });
    };
    let set_key = move |typed: String| {
        keys.set(&url(), &typed);
        app.obstacle.set(String::new());
    };
    all([
        show(move || app.model().provider().id == "openrouter", move || button("Sign in with OpenRouter", "", sign_in)),
        Field { is_secret: true, ..Field::new("API key") }.view(move || keys.typed(&url()), set_key),
        keyed(url, about),
        show(move || !keys.typed(&url()).is_empty() || app.model().provider().is_hosted(), move || remember(app, url)),
    ])
}

pub fn remember(app: App, url: impl Live<String> + Copy) -> AnyView {
    let set = move |on| {
        if !app.keys.remember(&url(), on) {
            app.problem.set("The browser blocks storage here, so the key cannot be remembered.".into());
        }
    };
    toggle(Toggle::Checkbox, "Remember on this device", move || app.keys.is_remembered(&url()), set)
}

/// Fetched only when the user turns to it: opening a link sends nothing.
#[derive(Clone, Copy)]
struct ModelList {
    app: App,
    names: RwSignal<Vec<String>>,
    note: RwSignal<String>,
    /// The address that `names` came from.
    listed: RwSignal<String>,
}

impl ModelList {
    fn load(self) {
        let url = self.app.model().list_url();
        if self.listed.get() == url {
            return;
        }
        self.names.set(Vec::new());
        self.note.set(String::new());
        self.listed.set(String::new());
        let Some(endpoint) = self.app.endpoint(false).ok().filter(|own| !own.model.is_in_tab()) else { return };
        self.listed.set(url.clone());
        self.note.set("Fetching the list of models…".into());
        spawn_local(async move {
            let outcome = endpoint.list_models().await;
            if self.listed.try_get() != Some(url) {
                return;
            }
            match outcome {
                Ok(names) => {
                    // A name that is being typed has not reached the model yet, and must not be overwritten.
                    let field = document().query_selector("[list=models]").ok().flatten();
                    let typed = field.map(|field| field.unchecked_into::<web_sys::HtmlInputElement>().value());
                    if let ([only], "") = (&names[..], typed.unwrap_or_else(|| self.app.model().name).as_str()) {
                        self.app.set_model(Model { name: only.clone(), ..self.app.model() });
                    }
                    self.note.set(format!("The server lists {}.", count(names.len(), "model")));
                    self.names.set(names);
                }
                Err(failure) => {
                    self.note.set(format!("No list of models: {} You can type a name.", failure.message));
                    self.listed.set(String::new());
                }
            }
        });
    }
}
