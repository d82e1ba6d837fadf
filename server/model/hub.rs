//! Downloads a model's files from the Hugging Face hub. This is all of memls's use of the network.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use ureq::http::{Response, StatusCode};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::files::{CONFIG, DEFAULT_MODEL, POOLING_CONFIG, SENTENCE_CONFIG, TOKENIZER, WEIGHTS};
use super::retry::{AttemptError, with_retries};
use super::{ModelError, checksum};
use crate::progress::Progress;

/// The commit of the default model on the hub. Search was tuned to this version, so a later one is never fetched.
const DEFAULT_REVISION: &str = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41";
/// The SHA-256 of each of the default model's files, at that revision.
const DEFAULT_CHECKSUMS: [(&str, &str); 5] = [
    (CONFIG, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
    (TOKENIZER, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
    (WEIGHTS, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
    (POOLING_CONFIG, "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23"),
    (SENTENCE_CONFIG, "fc1993fde0a95c24ec6c022539d41cf6e2f7c9721e5415d6fb6897472a9cd4b7"),
];
const MAX_REDIRECTS: usize = 10;
/// The default timeout, for connecting and for each read.
const TIMEOUT_SECONDS: u64 = 30;
const BUFFER_BYTES: usize = 1 << 16;

/// One model on the hub.
pub struct Hub<'a> {
    name: &'a str,
    agent: Agent,
    endpoint: String,
    token: Option<String>,
    /// The commit that the files are taken from. Until the hub has named one, it is the branch `main`.
    revision: String,
}

#[derive(Clone, Copy)]
enum Method {
    Head,
    /// Asks for a file's bytes from `offset` on.
    Get {
        offset: u64,
    },
}

/// The answer at the end of a request's redirects, with what the hub said of the file on the way.
struct Answer {
    response: Response<Body>,
    checksum: Option<String>,
    commit: Option<String>,
}

/// Returns an environment variable, unless it is unset or blank.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())
}

fn is_switched_on(variable_name: &str) -> bool {
    variable(variable_name).is_some_and(|it| ["1", "on", "yes", "true"].contains(&&*it.to_lowercase()))
}

/// Returns the token that `hf auth login` saved.
fn saved_token() -> Option<String> {
    let path_in = |name| variable(name).map(PathBuf::from);
    let cache = || path_in("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let folder = || path_in("HF_HOME").or_else(|| Some(cache()?.join("huggingface")));
    let file = path_in("HF_TOKEN_PATH").or_else(|| Some(folder()?.join("token")))?;
    Some(fs::read_to_string(file).ok()?.trim().to_owned()).filter(|token| !token.is_empty())
}

impl<'a> Hub<'a> {
    /// Reads the environment variables that Hugging Face's own tools use, such as `HF_TOKEN`. `ureq` itself reads the
    /// variables for proxies.
    pub fn new(name: &'a str) -> Result<Self, ModelError> {
        if is_switched_on("HF_HUB_OFFLINE") {
            return Err(ModelError::Offline);
        }
        let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|it| it.parse::<u32>().ok());
        let timeout = Some(Duration::from_secs(seconds.map_or(TIMEOUT_SECONDS, u64::from)));
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but is far quicker to build")]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("memls/", env!("CARGO_PKG_VERSION")))
            // `request` reads the status and follows redirects itself.
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(timeout)
            .timeout_per_read(timeout);
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned());
        let endpoint = endpoint.trim_end_matches('/').to_owned();
        let mut token = variable("HF_TOKEN");
        // The default model is public, so the user's login is not sent for it.
        if name != DEFAULT_MODEL && !is_switched_on("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
            token = token.or_else(saved_token);
        }
        let revision = if name == DEFAULT_MODEL { DEFAULT_REVISION } else { "main" }.to_owned();
        Ok(Self { name, agent: config.build().new_agent(), endpoint, token, revision })
    }

    /// Downloads `file` into `folder`, and checks it. Returns false if the model has no such file.
    pub fn download(
        &mut self,
        file: &'static str,
        folder: &Path,
        progress: &dyn Progress,
    ) -> Result<bool, ModelError> {
        let Some(expected) = self.checksum_of(file)? else { return Ok(false) };
        let path = folder.join(file);
        let unwritable = |error| ModelError::Unwritable { path: path.clone(), error };
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(unwritable)?;
        let mut partial =
            PartialFile { file: File::create(&path).map_err(unwritable)?, path: &path, length: 0 };
        let address = self.address_of(file);
        let is_there = with_retries(|| {
            let method = Method::Get { offset: partial.length };
            let Some(answer) = self.request(method, &address)? else { return Ok(false) };
            partial.receive(answer.response, &address, progress).map(|()| true)
        })?;
        drop(partial);
        if !is_there {
            return fs::remove_file(&path).map(|()| false).map_err(unwritable);
        }
        match checksum::matches(&path, &expected) {
            Ok(true) => Ok(true),
            Ok(false) => Err(ModelError::WrongChecksum(file)),
            Err(error) => Err(ModelError::Unreadable { path, error }),
        }
    }

    fn address_of(&self, file: &str) -> String {
        format!("{}/{}/resolve/{}/{file}", self.endpoint, self.name, self.revision)
    }

    /// Returns the checksum that `file` must have, or `None` if the model has no such file. It also pins `revision` to
    /// the commit that the hub names, so that a model which is updated during the download does not arrive as a mix of
    /// two versions.
    fn checksum_of(&mut self, file: &'static str) -> Result<Option<String>, ModelError> {
        // Of the default model, only the files with a known checksum are fetched.
        if self.name == DEFAULT_MODEL {
            let known = DEFAULT_CHECKSUMS.iter().find(|(name, _)| *name == file);
            return Ok(known.map(|(_, checksum)| (*checksum).to_owned()));
        }
        // Some mirrors give the checksum only in answer to HEAD.
        let address = self.address_of(file);
        let Some(answer) = with_retries(|| self.request(Method::Head, &address))? else { return Ok(None) };
        if let Some(commit) = answer.commit {
            self.revision = commit;
        }
        answer.checksum.ok_or(ModelError::NoChecksum(file)).map(Some)
    }

    /// Sends a request. Returns `None` if there is no such file. It follows redirects itself, as the checksum comes
    /// with the hub's redirect and not with the file, and only the hub may see the token.
    fn request(&self, method: Method, address: &str) -> Result<Option<Answer>, AttemptError> {
        let failed = |reason: String| ModelError::Network { address: without_login(address), reason };
        let mut next = address.to_owned();
        let mut checksum = None;
        let mut commit = None;
        for _ in 0..MAX_REDIRECTS {
            let is_hub = origin(&next) == origin(&self.endpoint);
            let mut request = match method {
                Method::Head => self.agent.head(&next),
                Method::Get { offset: 0 } => self.agent.get(&next),
                Method::Get { offset } => self.agent.get(&next).header("Range", format!("bytes={offset}-")),
            };
            if let Some(token) = self.token.as_ref().filter(|_| is_hub) {
                request = request.header("Authorization", format!("Bearer {token}"));
            }
            let response = request
                .call()
                .map_err(|cause| AttemptError::of_request(failed(cause.to_string()), &cause))?;
            let hash_in = |name| checksum::from_header(header(&response, name)?);
            // In a redirect, the hub gives the checksum of the file that it leads to in this header.
            checksum = checksum.or_else(|| hash_in("x-linked-etag"));
            commit = commit.or_else(|| hash_in("x-repo-commit"));
            match (response.status().as_u16(), header(&response, "location")) {
                (200 | 206, _) => {
                    // Only the hub's own `ETag` is used. The storage server that the hub redirects to may send an
                    // `ETag` that looks like a checksum but is not one.
                    let checksum = checksum.or_else(|| hash_in("etag").filter(|_| is_hub));
                    return Ok(Some(Answer { response, checksum, commit }));
                }
                (300..=399, Some(path)) if path.starts_with('/') => next = format!("{}{path}", origin(&next)),
                // A redirect from HTTPS to plain HTTP is not followed.
                (300..=399, Some(target)) if target.starts_with("https:") || next.starts_with("http:") => {
                    next = target.to_owned();
                }
                (404, _) => return Ok(None),
                (401 | 403, _) => return Err(ModelError::Denied(self.name.to_owned()).into()),
                _ => {
                    let error = failed(format!("the server answered {}", response.status()));
                    return Err(AttemptError::of_response(error, response.status(), response.headers()));
                }
            }
        }
        Err(failed("it redirects too often".to_owned()).into())
    }
}

/// A file that is being downloaded, perhaps over several connections.
struct PartialFile<'a> {
    file: File,
    path: &'a Path,
    /// How many bytes have arrived.
    length: u64,
}

impl PartialFile<'_> {
    /// Writes the response's body after the bytes that have arrived before.
    fn receive(
        &mut self,
        response: Response<Body>,
        address: &str,
        progress: &dyn Progress,
    ) -> Result<(), AttemptError> {
        let unwritable = |error| ModelError::Unwritable { path: self.path.to_owned(), error };
        let broke_off = |cause: io::Error| {
            let reason = format!("the download broke off ({cause}); try again");
            let error = ModelError::Network { address: without_login(address), reason };
            AttemptError::Transient { error, min_wait: Duration::ZERO }
        };
        // A server may ignore `Range`, and send the whole file again.
        if response.status() != StatusCode::PARTIAL_CONTENT {
            self.file.set_len(0).and_then(|()| self.file.rewind()).map_err(unwritable)?;
            self.length = 0;
        }
        let total = response.body().content_length().map_or(0, |rest| self.length.saturating_add(rest));
        let mut reader = response.into_body().into_reader();
        let mut buffer = vec![0; BUFFER_BYTES];
        loop {
            let count = reader.read(&mut buffer).map_err(broke_off)?;
            let Some(bytes) = buffer.get(..count).filter(|it| !it.is_empty()) else { break };
            self.file.write_all(bytes).map_err(unwritable)?;
            self.length += count as u64;
            progress.report("Fetching the model", self.length, total);
        }
        Ok(self.file.sync_all().map_err(unwritable)?)
    }
}

/// Returns the scheme, host and port of an address.
fn origin(address: &str) -> String {
    address.splitn(4, '/').take(3).collect::<Vec<_>>().join("/")
}

/// Removes `user:password@` from an address. A mirror's address may hold a password, which no message should show.
fn without_login(address: &str) -> String {
    match (address.split_once("://"), address.rsplit_once('@')) {
        (Some((scheme, _)), Some((_, rest))) => format!("{scheme}://{rest}"),
        _ => address.to_owned(),
    }
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}
