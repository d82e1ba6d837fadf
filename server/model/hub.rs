//! Downloads a model's files from the Hugging Face hub. This is all of memls's use of the network.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ring::digest::{Context, SHA1_FOR_LEGACY_USE_ONLY, SHA256};
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::WithoutBody;
use ureq::{Agent, Body, RequestBuilder};

use super::ModelError;
use super::files::{CONFIG, DEFAULT_MODEL, LENGTH, POOLING, TOKENIZER, WEIGHTS};
use crate::progress::Progress;

/// The default model is fetched as it was when search was tuned to it, whatever the hub says today.
const DEFAULT_REVISION: &str = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41";
/// The SHA-256 of each of the default model's files, at that revision.
const DEFAULT_CHECKSUMS: [(&str, &str); 5] = [
    (CONFIG, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
    (TOKENIZER, "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
    (WEIGHTS, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
    (POOLING, "4be450dde3b0273bb9787637cfbd28fe04a7ba6ab9d36ac48e92b11e350ffc23"),
    (LENGTH, "fc1993fde0a95c24ec6c022539d41cf6e2f7c9721e5415d6fb6897472a9cd4b7"),
];
const MAX_REDIRECTS: usize = 10;
/// The default timeout, for connecting and for each read.
const TIMEOUT_SECONDS: u64 = 30;

/// `Agent::get` or `Agent::head`.
type Method = fn(&Agent, String) -> RequestBuilder<WithoutBody>;

/// One model on the hub.
pub struct Hub<'a> {
    name: &'a str,
    agent: Agent,
    endpoint: String,
    token: Option<String>,
}

/// A file that is about to arrive.
struct Offer {
    body: Body,
    checksum: Option<String>,
}

/// Returns an environment variable, unless it is unset or blank.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())
}

impl<'a> Hub<'a> {
    /// Follows the hub's usual variables. `ureq` reads those for proxies.
    pub fn new(name: &'a str) -> Result<Self, ModelError> {
        if variable("HF_HUB_OFFLINE")
            .is_some_and(|it| ["1", "on", "yes", "true"].contains(&&*it.to_lowercase()))
        {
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
            // `ask` reads the status and follows redirects itself.
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(timeout)
            .timeout_per_read(timeout);
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned());
        let endpoint = endpoint.trim_end_matches('/').to_owned();
        Ok(Self { name, agent: config.build().new_agent(), endpoint, token: variable("HF_TOKEN") })
    }

    /// Downloads `file` into `folder`, and checks it. Returns false if the model has no such file.
    pub fn download(
        &self,
        file: &'static str,
        folder: &Path,
        progress: &dyn Progress,
    ) -> Result<bool, ModelError> {
        let known_checksum =
            DEFAULT_CHECKSUMS.iter().find(|(name, _)| *name == file && self.name == DEFAULT_MODEL);
        let revision = match known_checksum {
            Some(_) => DEFAULT_REVISION,
            // Of the default model, only the files with a known checksum are fetched.
            None if self.name == DEFAULT_MODEL => return Ok(false),
            None => "main",
        };
        let address = format!("{}/{}/resolve/{revision}/{file}", self.endpoint, self.name);
        let checksum = match known_checksum {
            Some((_, checksum)) => (*checksum).to_owned(),
            // Some mirrors give the checksum only in answer to HEAD.
            None => match self.ask(Agent::head, &address)? {
                Some(offer) => offer.checksum.ok_or(ModelError::NoChecksum(file))?,
                None => return Ok(false),
            },
        };
        let Some(Offer { body, .. }) = self.ask(Agent::get, &address)? else { return Ok(false) };
        let path = folder.join(file);
        if !has_checksum(&path, save(body, &address, &path, progress)?, &checksum)? {
            return Err(ModelError::WrongChecksum(file));
        }
        Ok(true)
    }

    /// Sends a request. Returns `None` if there is no such file. It follows redirects itself, as the checksum comes
    /// with the hub's redirect and not with the file, and only the hub may see the token.
    fn ask(&self, method: Method, address: &str) -> Result<Option<Offer>, ModelError> {
        let failed = |reason: String| ModelError::Network { address: without_login(address), reason };
        let (mut next, mut checksum) = (address.to_owned(), None);
        for _ in 0..MAX_REDIRECTS {
            let is_hub = origin(&next) == origin(&self.endpoint);
            let mut request = method(&self.agent, next.clone());
            if let Some(token) = self.token.as_ref().filter(|_| is_hub) {
                request = request.header("Authorization", format!("Bearer {token}"));
            }
            let response = request.call().map_err(|error| failed(error.to_string()))?;
            // In a redirect, the hub gives the checksum of the file that it leads to in this header.
            checksum = checksum.or_else(|| checksum_in(&response, "x-linked-etag"));
            match (response.status().as_u16(), header(&response, "location")) {
                (200, _) => {
                    // The tag of a storage server can look like a checksum, and be none.
                    let checksum = checksum.or_else(|| checksum_in(&response, "etag").filter(|_| is_hub));
                    return Ok(Some(Offer { checksum, body: response.into_body() }));
                }
                (300..=399, Some(path)) if path.starts_with('/') => next = format!("{}{path}", origin(&next)),
                // A redirect from HTTPS to plain HTTP is not followed.
                (300..=399, Some(target)) if target.starts_with("https:") || next.starts_with("http:") => {
                    next = target.to_owned();
                }
                (404, _) => return Ok(None),
                (401 | 403, _) => return Err(ModelError::Denied(self.name.to_owned())),
                _ => return Err(failed(format!("the server answered {}", response.status()))),
            }
        }
        Err(failed("it redirects too often".to_owned()))
    }
}

/// Returns the scheme, host and port of an address.
fn origin(address: &str) -> String {
    address.splitn(4, '/').take(3).collect::<Vec<_>>().join("/")
}

/// A mirror's address may hold a password, which no message should show.
fn without_login(address: &str) -> String {
    match (address.split_once("://"), address.rsplit_once('@')) {
        (Some((scheme, _)), Some((_, rest))) => format!("{scheme}://{rest}"),
        _ => address.to_owned(),
    }
}

fn header<'a>(response: &'a Response<Body>, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

/// The hub tags a large file with its SHA-256, and a small one with its id in git.
fn checksum_in(response: &Response<Body>, name: &str) -> Option<String> {
    // `W/` marks a weak ETag. A git id has 40 hex digits, and a SHA-256 has 64.
    let tag = header(response, name)?.trim_start_matches("W/").trim_matches('"');
    (matches!(tag.len(), 40 | 64) && tag.chars().all(|c| c.is_ascii_hexdigit())).then(|| tag.to_lowercase())
}

/// Writes the body to `path`, and returns its SHA-256.
fn save(body: Body, address: &str, path: &Path, progress: &dyn Progress) -> Result<Context, ModelError> {
    let unwritable = |error| ModelError::Unwritable { path: path.to_owned(), error };
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(unwritable)?;
    let mut file = File::create(path).map_err(unwritable)?;
    let (mut done, total) = (0, body.content_length().unwrap_or(0));
    let (mut reader, mut buffer, mut sha256) = (body.into_reader(), vec![0; 1 << 16], Context::new(&SHA256));
    loop {
        let count = reader.read(&mut buffer).map_err(|error| ModelError::Network {
            address: without_login(address),
            reason: format!("the download broke off ({error}); try again"),
        })?;
        let Some(bytes) = buffer.get(..count).filter(|it| !it.is_empty()) else { break };
        file.write_all(bytes).map_err(unwritable)?;
        sha256.update(bytes);
        done += count as u64;
        progress.report("Fetching the model", done, total);
    }
    file.sync_all().map_err(unwritable)?;
    Ok(sha256)
}

/// Whether the file matches `expected`: a SHA-256 if it has 64 digits, and else the file's id in git.
fn has_checksum(path: &Path, sha256: Context, expected: &str) -> Result<bool, ModelError> {
    let hex =
        |hash: Context| hash.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    if expected.len() == 64 {
        return Ok(hex(sha256) == expected);
    }
    let bytes = fs::read(path).map_err(|error| ModelError::Unreadable { path: path.to_owned(), error })?;
    let mut git_id = Context::new(&SHA1_FOR_LEGACY_USE_ONLY);
    // Git hashes a file with this header before it.
    git_id.update(format!("blob {}\0", bytes.len()).as_bytes());
    git_id.update(&bytes);
    Ok(hex(git_id) == expected)
}
