//! The debugger's front end for the Chrome DevTools Protocol.
//!
//! <https://chromedevtools.github.io/devtools-protocol/v8/>

mod breakpoints;
mod console;
mod debugging;
mod evaluating;
mod objects;
mod properties;
mod running;
mod scripts;
mod server;

use super::debugger::{Debugger, Frontend, Pause, Place, Reason, Resume, Script, Signals};
use crate::host;
use crate::runtime::{Context, Local, Result, Throw};
use breakpoints::BeforeScripts;
use foldhash::HashMap;
use objects::Objects;
use serde_json::{Value as Json, json};
use server::{Client, Incoming};
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::net::SocketAddr;
use std::path::Path;
use std::rc::{Rc, Weak};
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};

/// A program has one execution context, as far as clients know.
const CONTEXT_ID: u32 = 1;

/// Why a request has no result.
enum Refusal {
    Unknown,
    Invalid(String),
    /// It is answered once a promise settles.
    NotYet,
    /// Only a stop gets any further.
    Thrown(Throw),
}

impl From<Throw> for Refusal {
    fn from(thrown: Throw) -> Self {
        Self::Thrown(thrown)
    }
}

impl From<&str> for Refusal {
    fn from(message: &str) -> Self {
        Self::Invalid(message.into())
    }
}

type Answer<T = Json> = std::result::Result<T, Refusal>;

/// What the attached client has asked for. The next one starts afresh.
#[derive(Default)]
struct Wishes {
    is_debugging: bool,
    hears_runtime: bool,
    hears_disconnection: bool,
    skips_pauses: bool,
    /// The breakpoint of a "run to here", which the next pause removes.
    passing_breakpoint: Option<usize>,
    pauses_before: Option<BeforeScripts>,
    /// The requests that wait for promises, by their tickets.
    postponed: HashMap<u32, Json>,
    sampling_interval: Option<std::time::Duration>,
}

pub struct Session {
    url: String,
    title: String,
    incoming: mpsc::Receiver<Incoming>,
    client: RefCell<Option<Box<Client>>>,
    wishes: RefCell<Wishes>,
    objects: RefCell<Objects>,
    messages: RefCell<VecDeque<console::Message>>,
    latest_ticket: Cell<u32>,
    pause: RefCell<Option<Rc<Pause>>>,
    /// Set when the client lets the program carry on.
    resume: Cell<Option<Resume>>,
    /// Whether the program is held before its start, and whether its first pause is still to come.
    is_held: Cell<bool>,
    is_starting: Cell<bool>,
}

/// The session of a context, for the callbacks that its event loop and its promises have.
#[derive(Default)]
struct Current(RefCell<(Weak<Session>, Weak<Debugger>)>);

/// One request, with all that answering it may need.
struct Request<'a> {
    session: &'a Session,
    debugger: &'a Rc<Debugger>,
    message: &'a Json,
    parameters: &'a Json,
}

/// Clients know files by URL.
fn url_of(name: &str) -> String {
    if Path::new(name).is_absolute() { host::file_url(Path::new(name)) } else { name.into() }
}

impl Session {
    pub fn start(
        cx: &Context,
        address: SocketAddr,
        title: &str,
    ) -> std::io::Result<(Rc<Self>, Rc<Debugger>)> {
        let ((sender, incoming), signals) = (mpsc::channel(), Arc::<Signals>::default());
        let (attention, own_thread) = (signals.clone(), std::thread::current());
        let url = server::listen(address, title, move |message| {
            // A session that has ended needs no more messages.
            let _ = sender.send(message);
            attention.wants_attention.store(true, Ordering::Release);
            own_thread.unpark();
        })?;
        let session = Rc::new(Self {
            url,
            title: title.into(),
            incoming,
            client: RefCell::default(),
            wishes: RefCell::default(),
            objects: RefCell::default(),
            messages: RefCell::default(),
            latest_ticket: Cell::new(0),
            pause: RefCell::default(),
            resume: Cell::default(),
            is_held: Cell::new(false),
            is_starting: Cell::new(false),
        });
        let debugger = Debugger::start(cx, session.clone(), signals);
        cx.extension::<Current>().0.replace((Rc::downgrade(&session), Rc::downgrade(&debugger)));
        cx.set_side_task(attend_in_event_loop);
        let listener = session.clone();
        host::set_log_listener(
            cx,
            Rc::new(move |cx, level, values| listener.log(cx, level, values)),
        );
        Ok((session, debugger))
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn has_client(&self) -> bool {
        self.client.borrow().is_some()
    }

    pub fn wait_for_start(&self, cx: &mut Context, debugger: &Rc<Debugger>) -> Result<()> {
        self.is_held.set(true);
        debugger.unwatched(|| self.serve_while(cx, debugger, || self.is_held.get()))?;
        self.is_starting.set(true);
        debugger.signals.wants_pause.store(true, Ordering::Relaxed);
        Ok(())
    }

    pub fn finish(&self, cx: &mut Context, debugger: &Rc<Debugger>) -> Result<()> {
        match self.wishes.borrow().hears_disconnection {
            true => self.notify("NodeRuntime.waitingForDisconnect", json!({})),
            false => self.notify(
                "Runtime.executionContextDestroyed",
                json!({ "executionContextId": CONTEXT_ID }),
            ),
        }
        debugger.unwatched(|| self.serve_while(cx, debugger, || self.has_client()))
    }

    fn send(&self, message: &Json) {
        if let Some(client) = &mut *self.client.borrow_mut() {
            client.send(message.to_string());
        }
    }

    fn notify(&self, method: &str, parameters: Json) {
        self.send(&json!({ "method": method, "params": parameters }));
    }

    fn serve_while(
        &self,
        cx: &mut Context,
        debugger: &Rc<Debugger>,
        is_waiting: impl Fn() -> bool,
    ) -> Result<()> {
        while is_waiting()
            && let Ok(message) = cx.waiting(|| self.incoming.recv())
        {
            self.take(cx, debugger, message)?;
        }
        Ok(())
    }

    fn take(&self, cx: &mut Context, debugger: &Rc<Debugger>, message: Incoming) -> Result<()> {
        match message {
            Incoming::Opened(client) => drop(self.client.replace(Some(client))),
            Incoming::Text(text) => cx.scope(|cx| self.answer(cx, debugger, &text))?,
            Incoming::Closed => {
                self.client.take();
                self.wishes.take();
                self.objects.take();
                self.stop_debugging(debugger);
            }
        }
        Ok(())
    }

    fn stop_debugging(&self, debugger: &Debugger) {
        self.wishes.borrow_mut().is_debugging = false;
        self.resume.set(Some(Resume::Continue));
        debugger.reset();
    }

    fn answer(&self, cx: &mut Context, debugger: &Rc<Debugger>, text: &str) -> Result<()> {
        let message: Json = serde_json::from_str(text).unwrap_or_default();
        let method = message["method"].as_str().unwrap_or_default();
        let request = Request::new(self, debugger, &message);
        let answer = match method.split_once('.') {
            Some(("Debugger", name)) => request.debugger_method(cx, name),
            Some(("Runtime", name)) => request.runtime_method(cx, name),
            Some(("Profiler", name)) => request.profiler_method(cx, name),
            Some(("NodeRuntime", name)) => request.node_method(name),
            _ => Err(Refusal::Unknown),
        };
        self.reply(cx, &message, answer)
    }

    /// Keeps a request to be answered later, and gives its ticket.
    fn postpone(&self, message: &Json) -> u32 {
        self.latest_ticket.update(|ticket| ticket.wrapping_add(1));
        self.wishes.borrow_mut().postponed.insert(self.latest_ticket.get(), message.clone());
        self.latest_ticket.get()
    }

    fn reply(&self, cx: &mut Context, message: &Json, answer: Answer) -> Result<()> {
        host::flush(cx);
        // The codes are JSON-RPC's.
        let (code, complaint) = match answer {
            Ok(result) => {
                self.send(&json!({ "id": message["id"], "result": result }));
                return Ok(());
            }
            Err(Refusal::NotYet) => return Ok(()),
            Err(Refusal::Unknown) => (-32601, format!("{} is not supported", message["method"])),
            Err(Refusal::Invalid(complaint)) => (-32000, complaint),
            Err(Refusal::Thrown(thrown)) => (-32000, objects::description(cx, cx.catch(thrown)?)),
        };
        self.send(&json!({ "id": message["id"], "error": { "code": code, "message": complaint } }));
        Ok(())
    }
}

fn attached(cx: &Context) -> Option<(Rc<Session>, Rc<Debugger>)> {
    let (session, debugger) = cx.extension::<Current>().0.borrow().clone();
    session.upgrade().zip(debugger.upgrade())
}

fn attend_in_event_loop(cx: &mut Context) -> Result<()> {
    let Some((session, debugger)) = attached(cx) else { return Ok(()) };
    debugger.unwatched(|| session.attend(cx, &debugger))
}

impl Frontend for Session {
    fn pause(&self, cx: &mut Context, debugger: &Rc<Debugger>, pause: Pause) -> Result<Resume> {
        if let Some(id) = self.wishes.borrow_mut().passing_breakpoint.take() {
            debugger.remove_breakpoint(id);
        }
        let is_starting = !matches!(pause.reason, Reason::NewScript) && self.is_starting.take();
        if !self.wishes.borrow().is_debugging || self.wishes.borrow().skips_pauses {
            return Ok(Resume::Continue);
        }
        self.notify("Debugger.paused", self.describe_pause(cx, debugger, &pause, is_starting));
        self.pause.replace(Some(Rc::new(pause)));
        self.resume.take();
        let served = self.serve_while(cx, debugger, || self.resume.get().is_none());
        self.pause.take();
        self.objects.borrow_mut().release_group(debugging::PAUSE_GROUP);
        self.notify("Debugger.resumed", json!({}));
        served.map(|()| self.resume.take().unwrap_or(Resume::Continue))
    }

    fn add_script(&self, script: &Script, breakpoints: &[(usize, Place)]) -> bool {
        let wishes = self.wishes.borrow();
        if wishes.is_debugging {
            self.announce_script(script, breakpoints);
        }
        wishes.pauses_before.is_some_and(|scripts| scripts.covers(script))
    }

    fn note_uncaught(&self, cx: &Context, exception: Local) {
        self.log_uncaught(cx, exception);
    }

    fn attend(&self, cx: &mut Context, debugger: &Rc<Debugger>) -> Result<()> {
        self.incoming.try_iter().try_for_each(|message| self.take(cx, debugger, message))
    }
}

impl<'a> Request<'a> {
    fn new(session: &'a Session, debugger: &'a Rc<Debugger>, message: &'a Json) -> Self {
        Self { session, debugger, message, parameters: &message["params"] }
    }

    fn text(&self, name: &str) -> Answer<&str> {
        self.parameters[name]
            .as_str()
            .ok_or_else(|| Refusal::Invalid(format!("{name} must be a string")))
    }

    fn flag(&self, name: &str) -> bool {
        self.parameters[name] == true
    }

    /// Node's additions, which tell a client when the program is waiting for it.
    fn node_method(&self, name: &str) -> Answer {
        match name {
            "enable" if self.session.is_held.get() => {
                self.session.notify("NodeRuntime.waitingForDebugger", json!({}))
            }
            "enable" | "disable" => {}
            "notifyWhenWaitingForDisconnect" => {
                self.session.wishes.borrow_mut().hears_disconnection = self.flag("enabled")
            }
            _ => return Err(Refusal::Unknown),
        }
        Ok(json!({}))
    }
}
