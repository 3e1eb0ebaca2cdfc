//! The thread that reads input, from the line editor or from a pipe.

use super::commands::Command;
use super::editor::Editor;
use super::terminal::Interrupter;
use std::io::{self, BufRead};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread::{self, Thread};

/// Checking whether an input is complete parses it, and so needs a stack like the main thread's.
const STACK_SIZE: usize = 8 << 20;

pub enum Message {
    Input(String),
    /// Ctrl-C at the prompt.
    Cancelled {
        was_empty: bool,
    },
    /// Asks for the names that may follow a path.
    Complete {
        path: Vec<String>,
        prefix: String,
        reply: Sender<Vec<String>>,
    },
    End,
}

/// The reading thread's way to the session, which parks while it waits.
#[derive(Clone)]
pub struct Outbox {
    sender: Sender<Message>,
    session: Thread,
}

impl Outbox {
    pub fn send(&self, message: Message) {
        // Once the session has gone, the process is about to end.
        let _ = self.sender.send(message);
        self.session.unpark();
    }
}

pub struct Reader {
    prompts: Sender<&'static str>,
    messages: Receiver<Message>,
}

impl Reader {
    pub fn start(is_terminal: bool, interrupter: Interrupter) -> io::Result<Self> {
        let ((prompts, requests), (sender, messages)) = (mpsc::channel(), mpsc::channel());
        let outbox = Outbox { sender, session: thread::current() };
        thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
            let editor = is_terminal.then(|| Editor::new(outbox.clone(), interrupter).ok());
            let mut editor = editor.flatten();
            for prompt in requests {
                outbox.send(editor.as_mut().map_or_else(read_plainly, |it| it.read(prompt)));
            }
        })?;
        Ok(Self { prompts, messages })
    }

    /// Asks for one input. Until then the terminal is left to the running code.
    pub fn prompt(&self, text: &'static str) {
        // `receive` reports a thread that has ended.
        let _ = self.prompts.send(text);
    }

    pub fn receive(&self) -> Option<Message> {
        match self.messages.try_recv() {
            Ok(message) => Some(message),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Message::End),
        }
    }
}

/// Reads lines until they make a whole input, or one that no more lines could mend.
fn read_plainly() -> Message {
    let mut input = String::new();
    loop {
        match io::stdin().lock().read_line(&mut input) {
            Ok(0) if input.is_empty() => return Message::End,
            Ok(1..) if Command::parse(&input).is_incomplete() => {}
            Ok(_) => return Message::Input(input),
            Err(error) => {
                super::complain(&format!("Cannot read standard input: {error}"));
                return Message::End;
            }
        }
    }
}
