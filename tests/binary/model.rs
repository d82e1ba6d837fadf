//! `memls model`, against a hub that each test starts on the loopback address.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, thread};

use crate::project::{BINARY, Project, Ran, finish};
use crate::tiny_model;

const SETTINGS: (&str, &str) = ("memls.toml", "[search]\nmodel = \"test/tiny\"\n");
const COMMIT: &str = "1111111111111111111111111111111111111111";
const TOKEN: &str = "letmein";

/// What goes wrong with the weights.
#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    Altered,
    /// Every download breaks off, and starts from the top.
    Cut,
    /// A download from the top breaks off, but one for the rest succeeds.
    CutUntilResumed,
    /// The first download breaks off, and the next gets the whole file, whatever range it asks for.
    CutOnce,
    RateLimitedOnce,
    Missing,
}

/// Answers each request, given in lower case, with a status and headers, and a body. Returns the address.
fn serve(answer: impl Fn(&str) -> (String, Vec<u8>) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: String = lines.take_while(|line| !line.is_empty()).collect();
            let (mut head, mut body) = answer(&request.to_lowercase());
            // Like some mirrors, it gives a small file's tag only in answer to HEAD.
            if request.starts_with("HEAD") {
                body.clear()
            } else {
                head = head.replace("ETag: W/", "X-Unused: ")
            }
            _ = write!(stream, "HTTP/1.1 {head}\r\nConnection: close\r\n\r\n")
                .and_then(|()| stream.write_all(&body));
        }
    });
    address
}

fn hex(algorithm: &'static ring::digest::Algorithm, bytes: &[u8]) -> String {
    ring::digest::digest(algorithm, bytes).as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Like the real hub, it tags small files with their id in git, and leaves the weights to a storage server.
fn hub(fault: Fault) -> String {
    let empty = |status: &str| (format!("{status}\r\nContent-Length: 0"), Vec::new());
    let downloads = AtomicUsize::new(0);
    let storage = serve(move |request| {
        let is_first = request.starts_with("get") && downloads.fetch_add(1, Ordering::Relaxed) == 0;
        let (_, mut weights) = tiny_model::files().pop().unwrap();
        let head = format!("200 OK\r\nContent-Length: {}\r\nETag: \"{}\"", weights.len(), "0".repeat(64));
        match fault {
            _ if request.contains(TOKEN) => return empty("400 The token is for the hub alone"),
            Fault::CutUntilResumed if request.contains("range: bytes=1000-") => {
                let rest = weights.split_off(1000);
                return (format!("206 Partial Content\r\nContent-Length: {}", rest.len()), rest);
            }
            Fault::RateLimitedOnce if is_first => return empty("429 Too Many Requests\r\nRetry-After: 1"),
            Fault::CutOnce if is_first => weights.truncate(1000),
            Fault::None | Fault::CutOnce | Fault::RateLimitedOnce => {}
            Fault::Altered => *weights.last_mut().unwrap() ^= 1,
            Fault::Cut | Fault::CutUntilResumed => weights.truncate(1000),
            Fault::Missing => return empty("404 Not Found"),
        }
        (head, weights)
    });
    serve(move |request| {
        match tiny_model::files()
            .into_iter()
            .find(|(name, _)| request.split(' ').nth(1).unwrap().splitn(6, '/').skip(5).eq([*name]))
        {
            _ if !request.contains(&format!("bearer {TOKEN}")) => empty("401 Unauthorized"),
            // The branch moves on after the first answer, so only that answer's commit still has the files.
            _ if request.contains("/main/") && !request.contains("/main/config.json") => {
                empty("404 Not Found")
            }
            Some(("model.safetensors", bytes)) => {
                let tag = hex(&ring::digest::SHA256, &bytes);
                empty(&format!("302 Found\r\nLocation: {storage}/weights\r\nX-Linked-Etag: \"{tag}\""))
            }
            Some((_, bytes)) => {
                let blob = [format!("blob {}\0", bytes.len()).as_bytes(), &bytes].concat();
                let tag = hex(&ring::digest::SHA1_FOR_LEGACY_USE_ONLY, &blob);
                let head = format!("200 OK\r\nContent-Length: {}\r\nX-Repo-Commit: {COMMIT}", bytes.len());
                (format!("{head}\r\nETag: W/\"{tag}\""), bytes)
            }
            None => empty("404 Not Found"),
        }
    })
}

fn fetching(project: &Project, hub: &str) -> Command {
    let mut command = project.command(BINARY);
    command.args(["model", "fetch"]).env("HF_ENDPOINT", hub).env("HF_TOKEN", TOKEN);
    for name in ["HF_HUB_OFFLINE", "HF_HOME", "HF_TOKEN_PATH", "HF_HUB_DISABLE_IMPLICIT_TOKEN"] {
        command.env_remove(name);
    }
    for proxy in ["ALL_PROXY", "HTTPS_PROXY", "HTTP_PROXY"] {
        command.env_remove(proxy).env_remove(proxy.to_lowercase());
    }
    command
}

fn fetch(project: &Project, hub: &str) -> Ran {
    finish(&mut fetching(project, hub), "")
}

fn kept(project: &Project) -> Vec<String> {
    let entries = fs::read_dir(project.home().join(".cache/memls/models")).unwrap();
    entries.map(|it| it.unwrap().file_name().into_string().unwrap()).filter(|it| it != ".lock").collect()
}

#[test]
fn a_model_is_fetched_once_repaired_and_removed() {
    let (project, hub) = (Project::new(&[SETTINGS]), hub(Fault::None));
    let outputs = thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| fetch(&project, &hub).exits(0))).map(|it| it.join().unwrap())
    });
    assert_eq!(outputs.iter().filter(|it| it.stdout.starts_with("Fetched test/tiny")).count(), 1);
    assert_eq!(kept(&project), ["test--tiny"]);
    project.write(project.home().join(".cache/memls/models/test--tiny/model.safetensors"), "overwritten");
    project.run(&["model", "status"]).exits(0).says("is damaged").says("memls model fetch");
    fetch(&project, &hub).exits(0).says("Fetched");
    project.transcript(
        r#"
        $ memls model status
        Search goes by meaning too, with test/tiny (1 MB, in [HOME]/.cache/memls/models/test--tiny).
        [exit 0]

        $ memls model remove
        Removed test/tiny. Search now goes by words alone.
        [exit 0]

        $ memls model remove
        Nothing to remove: test/tiny has not been fetched.
        [exit 0]

        $ memls model status
        There is no model yet, so search goes by words alone.
        `memls model fetch` downloads test/tiny, to search by meaning too.
        [exit 0]
        "#,
    );
}

#[test]
fn a_failed_fetch_keeps_nothing() {
    let project = Project::new(&[SETTINGS]);
    for (fault, message) in [
        (Fault::Altered, "model.safetensors does not match its checksum"),
        (Fault::Cut, "the download broke off"),
        (Fault::Missing, "the hub has no model.safetensors for test/tiny"),
    ] {
        fetch(&project, &hub(fault)).exits(2).says(message).hides(TOKEN);
        assert_eq!(kept(&project), [""; 0]);
    }
    let hub = hub(Fault::None);
    finish(fetching(&project, &hub).env_remove("HF_TOKEN"), "").exits(2).says("HF_TOKEN");
    finish(fetching(&project, &hub).env("HF_HUB_OFFLINE", "1"), "").exits(2).says("HF_HUB_OFFLINE");
    // The default model has checksums of its own, whatever the hub says.
    fetch(&Project::new(&[]), &hub).exits(2).says("config.json does not match its checksum");
}

#[test]
fn a_fetch_outlasts_a_rate_limit_and_a_dropped_connection() {
    for fault in [Fault::RateLimitedOnce, Fault::CutUntilResumed, Fault::CutOnce] {
        fetch(&Project::new(&[SETTINGS]), &hub(fault)).exits(0).says("Fetched");
    }
}

#[test]
fn a_saved_login_is_used_unless_that_is_turned_off() {
    let project = Project::new(&[SETTINGS]);
    project.write(project.home().join(".cache/huggingface/token"), format!("{TOKEN}\n"));
    let hub = hub(Fault::None);
    let mut turned_off = fetching(&project, &hub);
    finish(turned_off.env_remove("HF_TOKEN").env("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1"), "").exits(2);
    finish(fetching(&project, &hub).env_remove("HF_TOKEN"), "").exits(0).says("Fetched");
}

#[test]
fn a_folder_of_the_users_own_is_used_and_never_removed() {
    let project = Project::new(&[("memls.toml", "[search]\nmodel = \"models/tiny\"\n")]);
    tiny_model::write(&project.root.join("models/tiny"));
    project.run(&["model", "remove"]).exits(0).says("your own folder");
    project.run(&["model", "status"]).exits(0).says("by meaning too");
    project.write("memls.toml", "[search]\nmodel = \"../..\"\n");
    project.run(&["model", "status"]).exits(2).says("holds no model");
}
