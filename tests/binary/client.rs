//! A small editor: it speaks LSP to the real binary, keeps buffers, and applies the edits it is sent.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::project::{BINARY, Project, spawn};

/// Only a hung server ever waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// The ways in which real editors differ, and a client that declares nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Editor {
    Neovim,
    Helix,
    VsCode,
    Zed,
    Bare,
}

impl Editor {
    pub const REAL: [Self; 4] = [Self::Neovim, Self::Helix, Self::VsCode, Self::Zed];

    fn capabilities(self) -> Value {
        if self == Self::Bare {
            return json!({});
        }
        let is_terminal = matches!(self, Self::Neovim | Self::Helix);
        json!({
            "general": {"positionEncodings": if is_terminal { json!(["utf-8", "utf-16"]) } else { json!(["utf-16"]) }},
            "workspace": {
                "applyEdit": true,
                "configuration": true,
                "didChangeWatchedFiles": {"dynamicRegistration": self != Self::Neovim},
                "workspaceEdit": {"documentChanges": (self != Self::Neovim).then_some(true), "resourceOperations": ["create", "rename", "delete"]},
            },
            "textDocument": {
                "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}, "isPreferredSupport": self != Self::Zed},
                "codeLens": (self != Self::Helix).then(|| json!({})),
                "completion": {"completionItem": {"snippetSupport": true}},
                "diagnostic": (self != Self::Helix).then(|| json!({})),
                "documentSymbol": {"hierarchicalDocumentSymbolSupport": self != Self::Helix},
                "hover": {"contentFormat": ["markdown"]},
                "publishDiagnostics": {"relatedInformation": self != Self::Helix, "tagSupport": {"valueSet": [1, 2]}, "versionSupport": self != Self::Neovim},
            },
        })
    }
}

pub struct Client {
    pub project: Project,
    server: Child,
    incoming: Receiver<Value>,
    next_id: u64,
    pub is_utf8: bool,
    pub buffers: BTreeMap<PathBuf, (i64, String)>,
    /// By URI, as the server spelt it.
    pub diagnostics: BTreeMap<String, Vec<Value>>,
    pub messages: Vec<String>,
    /// Those of the messages whose type is Warning.
    pub warnings: Vec<String>,
    /// The methods that the server has called.
    pub asked: Vec<String>,
    pub settings: Value,
    pub refuses_edits: bool,
}

pub fn uri_of(path: &Path) -> String {
    let path = path.to_string_lossy().replace('\\', "/").replace(' ', "%20");
    format!("file:///{}", path.trim_start_matches('/'))
}

fn path_of(uri: &Value) -> PathBuf {
    let path = percent_encoding::percent_decode_str(uri.as_str().unwrap()).decode_utf8_lossy();
    path[if cfg!(windows) { "file:///" } else { "file://" }.len()..].into()
}

impl Client {
    pub fn start(project: Project, editor: Editor) -> Self {
        let folders = json!([{"uri": uri_of(&project.root), "name": "project"}]);
        Self::start_in(project, editor, folders)
    }

    pub fn start_in(project: Project, editor: Editor, folders: Value) -> Self {
        let mut server = spawn(project.command(BINARY).arg("lsp").stderr(Stdio::inherit()));
        let (mut output, (sender, incoming)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            while let Some(Ok(header)) = output.by_ref().lines().next() {
                let mut frame = vec![0; header["Content-Length: ".len()..].parse::<usize>().unwrap() + 2];
                if output.read_exact(&mut frame).is_err() {
                    return;
                }
                drop(sender.send(serde_json::from_slice(&frame).unwrap()));
            }
        });
        let (buffers, diagnostics) = Default::default();
        let mut client = Self {
            project,
            server,
            incoming,
            next_id: 0,
            is_utf8: false,
            buffers,
            diagnostics,
            messages: vec![],
            warnings: vec![],
            asked: vec![],
            settings: Value::Null,
            refuses_edits: false,
        };
        let result = client.request(
            "initialize",
            json!({"capabilities": editor.capabilities(), "clientInfo": {"name": format!("{editor:?}").to_lowercase()}, "workspaceFolders": folders}),
        );
        client.is_utf8 = result["capabilities"]["positionEncoding"] == "utf-8";
        client.notify("initialized", json!({}));
        client
    }

    pub fn send_raw(&mut self, body: &[u8]) {
        let frame = [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), body].concat();
        self.server.stdin.as_mut().unwrap().write_all(&frame).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send_raw(json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string().as_bytes());
    }

    /// The whole response.
    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.next_id += 1;
        let id = self.next_id;
        self.send_raw(
            json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string().as_bytes(),
        );
        std::iter::repeat_with(|| self.receive())
            .find(|message| message["id"] == id && message["method"].is_null())
            .unwrap()
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let mut response = self.call(method, params);
        assert!(response["error"].is_null(), "{method}: {response}");
        response["result"].take()
    }

    pub fn receive(&mut self) -> Value {
        let message = self.incoming.recv_timeout(PATIENCE).unwrap_or_else(|error| {
            panic!("{error}; told: {:?}; shown: {:#?}", self.messages, self.diagnostics)
        });
        assert!(!message.to_string().contains(&crate::project::token()), "a secret was sent: {message}");
        let params = &message["params"];
        self.asked.extend(message["method"].as_str().map(str::to_owned));
        let result = match message["method"].as_str() {
            Some("textDocument/publishDiagnostics") => json!(self.diagnostics.insert(
                params["uri"].as_str().unwrap().into(),
                params["diagnostics"].as_array().unwrap().clone()
            )),
            Some("window/showMessage") => {
                let text = params["message"].as_str().unwrap();
                self.messages.push(text.into());
                if params["type"] == 2 {
                    self.warnings.push(text.into());
                }
                Value::Null
            }
            Some("workspace/configuration") => json!([self.settings]),
            Some("workspace/applyEdit") => {
                json!({"applied": (!self.refuses_edits).then(|| self.apply(&params["edit"])).is_some()})
            }
            _ => Value::Null,
        };
        if message["method"].is_string() && !message["id"].is_null() {
            self.send_raw(
                json!({"jsonrpc": "2.0", "id": message["id"], "result": result}).to_string().as_bytes(),
            );
        }
        message
    }

    pub fn wait_until(&mut self, holds: impl Fn(&Self) -> bool) {
        while !holds(self) {
            self.receive();
        }
    }

    pub fn uri(&self, name: impl AsRef<Path>) -> String {
        uri_of(&self.project.root.join(name))
    }

    /// Waits until the file shows these rules and no others, and gives its diagnostics.
    pub fn shows(&mut self, name: impl AsRef<Path>, rules: &[&str]) -> Vec<Value> {
        let uri = self.uri(name);
        self.wait_until(|client| {
            client.diagnostics.get(&uri).is_some_and(|shown| shown.iter().map(|it| &it["code"]).eq(rules))
        });
        self.diagnostics[&uri].clone()
    }

    pub fn open(&mut self, name: impl AsRef<Path>) {
        let path = self.project.root.join(name);
        let text =
            std::fs::read_to_string(&path).unwrap_or_default().trim_start_matches('\u{feff}').to_owned();
        self.notify("textDocument/didOpen", json!({"textDocument": {"uri": uri_of(&path), "languageId": "markdown", "version": 1, "text": text}}));
        self.buffers.insert(path, (1, text));
    }

    pub fn text(&self, name: &str) -> &str {
        &self.buffers[&self.project.root.join(name)].1
    }

    pub fn save(&mut self, name: &str) {
        self.project.write(name, self.text(name));
        self.notify("textDocument/didSave", json!({"textDocument": {"uri": self.uri(name)}}));
    }

    fn width(&self, text: &str) -> usize {
        if self.is_utf8 { text.len() } else { text.encode_utf16().count() }
    }

    /// The position just after the first `needle`.
    pub fn after(&self, name: &str, needle: &str) -> Value {
        let text = self.text(name);
        let head = &text
            [..text.find(needle).unwrap_or_else(|| panic!("{needle:?} is not in {text:?}")) + needle.len()];
        json!({"line": head.matches('\n').count(), "character": self.width(head.rsplit('\n').next().unwrap())})
    }

    fn offset(&self, text: &str, position: &Value) -> usize {
        let start: usize =
            text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize).map(str::len).sum();
        (start..=text.len())
            .find(|&at| text.is_char_boundary(at) && position["character"] == self.width(&text[start..at]))
            .unwrap()
    }

    pub fn covered(&self, name: &str, range: &Value) -> &str {
        &self.text(name)
            [self.offset(self.text(name), &range["start"])..self.offset(self.text(name), &range["end"])]
    }

    pub fn type_after(&mut self, name: &str, needle: &str, text: &str) {
        let at = self.after(name, needle);
        self.edit(
            &self.project.root.join(name),
            &[json!({"range": {"start": at, "end": at}, "newText": text})],
        );
    }

    pub fn edit(&mut self, path: &Path, edits: &[Value]) {
        if !self.buffers.contains_key(path) {
            self.open(path);
        }
        let (version, mut text) = self.buffers[path].clone();
        let changes: Vec<Value> =
            edits.iter().rev().map(|edit| json!({"range": edit["range"], "text": edit["newText"]})).collect();
        for change in &changes {
            text.replace_range(
                self.offset(&text, &change["range"]["start"])..self.offset(&text, &change["range"]["end"]),
                change["text"].as_str().unwrap(),
            );
        }
        self.buffers.insert(path.to_owned(), (version + 1, text));
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": {"uri": uri_of(path), "version": version + 1}, "contentChanges": changes}),
        );
    }

    /// Leaves every edited file as an unsaved buffer.
    pub fn apply(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().into_iter().flatten() {
            self.edit(&path_of(&json!(uri)), edits.as_array().unwrap());
        }
        for change in edit["documentChanges"].as_array().into_iter().flatten() {
            match change["kind"].as_str() {
                None => {
                    self.edit(&path_of(&change["textDocument"]["uri"]), change["edits"].as_array().unwrap())
                }
                Some("create") => self.project.write(path_of(&change["uri"]), ""),
                Some("delete") => std::fs::remove_file(path_of(&change["uri"])).unwrap(),
                _ => {
                    let (from, to) = (path_of(&change["oldUri"]), path_of(&change["newUri"]));
                    self.project.write(
                        &to,
                        self.buffers.remove(&from).map_or_else(|| self.project.read(&from), |(_, text)| text),
                    );
                    std::fs::remove_file(from).unwrap();
                    self.notify("textDocument/didClose", json!({"textDocument": {"uri": change["oldUri"]}}));
                }
            }
        }
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, name: &str, needle: &str, mut params: Value) -> Value {
        (params["textDocument"], params["position"]) =
            (json!({"uri": self.uri(name)}), self.after(name, needle));
        self.request(&format!("textDocument/{method}"), params)
    }

    #[track_caller]
    pub fn action(&mut self, name: &str, needle: &str, title: &str) -> Value {
        let at = self.after(name, needle);
        let all = self.ask(
            "codeAction",
            name,
            needle,
            json!({"range": {"start": at, "end": at}, "context": {"diagnostics": []}}),
        );
        let found = all
            .as_array()
            .unwrap()
            .iter()
            .find(|action| action["title"].as_str().unwrap().starts_with(title));
        found.unwrap_or_else(|| panic!("no {title:?} in {all:#}")).clone()
    }

    /// Gives the command's error, if it has one.
    pub fn run(&mut self, action: &Value) -> Value {
        self.apply(&action["edit"]);
        if action["command"].is_null() {
            Value::Null
        } else {
            self.call("workspace/executeCommand", action["command"].clone())["error"].take()
        }
    }

    /// Standard input stays open, as it does in an editor.
    pub fn exit(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        let _input = self.server.stdin.take();
        self.server.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        drop((self.server.kill(), self.server.wait()));
    }
}
