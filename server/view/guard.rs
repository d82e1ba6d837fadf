//! Lets only the owner in. Other users of the machine lack the key in the address that `memls view` prints, and other
//! web sites fail the checks on the headers `Host` and `Origin`.
//!
//! A browser sends a cookie to every port of a host, but only below the cookie's path. So the site lies below a
//! random path, which no other server learns. A request needs both that path and the cookie.

use std::fmt::{self, Display};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use ring::rand::{SystemRandom, generate};
use sha2::{Digest, Sha256};

use crate::note::public_types;

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
const SECURITY_HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", CONTENT_SECURITY_POLICY),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
    // This keeps a browser from sending the random path to a server on another port. The stricter `no-referrer` would
    // also blank the `Origin` of a posted form, which `intercept` checks.
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
];
const COOKIE_NAME: &str = "memls";
const NO_KEY_MESSAGE: &str =
    "This page is private. Open the address that `memls view` printed, with its key.\n";

/// The random secrets of one run of the viewer.
pub struct Guard {
    port: u16,
    /// The key in the address that `memls view` prints. A browser exchanges it for the cookie.
    key: String,
    /// The key in the address with which memls starts the browser. It works only once, as other users can read a
    /// program's arguments.
    single_use_key: String,
    is_single_use_key_spent: AtomicBool,
    cookie_value: String,
    /// The random path below which the site lies.
    root: String,
}

/// The URL with which a browser first opens the viewer.
pub struct Address {
    port: u16,
    key: String,
}

public_types!(Address);

impl Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "http://127.0.0.1:{}/?key={}", self.port, self.key)
    }
}

fn random_token() -> Option<String> {
    Some(format!("{:032x}", u128::from_le_bytes(generate(&SystemRandom::new()).ok()?.expose())))
}

/// Whether `given` is the secret. Hashes are compared, so that the time taken tells nothing of it.
fn matches_secret(given: &str, secret: &str) -> bool {
    Sha256::digest(given) == Sha256::digest(secret)
}

impl Guard {
    /// Returns `None` if the system gives no random numbers.
    pub fn new(port: u16) -> Option<Self> {
        let key = random_token()?;
        let single_use_key = random_token()?;
        let cookie_value = random_token()?;
        let root = format!("/{}", random_token()?);
        Some(Self { port, key, single_use_key, is_single_use_key_spent: false.into(), cookie_value, root })
    }

    /// Returns the random path that goes before the address of every page. It has no slash at its end.
    pub fn root(&self) -> &str {
        &self.root
    }

    /// Returns the rest of `path`, if it lies below the root.
    fn below_root<'a>(&self, path: &'a str) -> Option<&'a str> {
        let (start, rest) = path.split_at_checked(self.root.len())?;
        if matches_secret(start, &self.root) && rest.starts_with('/') { Some(rest) } else { None }
    }

    pub fn address(&self) -> Address {
        Address { port: self.port, key: self.key.clone() }
    }

    pub fn single_use_address(&self) -> Address {
        Address { port: self.port, key: self.single_use_key.clone() }
    }

    fn accepts_key(&self, key: &str) -> bool {
        matches_secret(key, &self.key)
            || (matches_secret(key, &self.single_use_key)
                && !self.is_single_use_key_spent.swap(true, Ordering::SeqCst))
    }

    fn has_cookie(&self, request: &Request) -> bool {
        let lines =
            request.headers().get_all(header::COOKIE).into_iter().filter_map(|line| line.to_str().ok());
        let mut cookies =
            lines.flat_map(|line| line.split(';')).filter_map(|pair| pair.trim().split_once('='));
        cookies.any(|(name, value)| name == COOKIE_NAME && matches_secret(value, &self.cookie_value))
    }

    /// Returns a refusal, or the redirect that exchanges a valid key for the cookie. `None` lets the request
    /// through.
    fn intercept(&self, request: &Request) -> Option<Response> {
        let header =
            |name| request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let host = header(header::HOST);
        // A web site can point its own name at this machine, and its requests then carry that name.
        if !["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{}", self.port)) {
            return Some((StatusCode::FORBIDDEN, "memls answers only at its own address.\n").into_response());
        }
        let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
        let parts = request.uri().query().unwrap_or_default().split('&');
        // A key counts only in a request that reads. A write needs the cookie.
        let key = parts.clone().find_map(|part| part.strip_prefix("key=")).filter(|_| is_read);
        let page = self.below_root(request.uri().path());
        if let Some(key) = key.filter(|key| self.accepts_key(key)) {
            let cookie = format!(
                "{COOKIE_NAME}={}; Path={}/; HttpOnly; SameSite=Strict",
                self.cookie_value, self.root
            );
            // The redirect leads to the same page without the key, so that the key does not stay in the address bar.
            let rest: Vec<&str> = parts.filter(|part| part.strip_prefix("key=") != Some(key)).collect();
            // The printed address lacks the random path, so its whole path is the page.
            let page = page.unwrap_or(request.uri().path());
            let location = format!("http://{host}{}{page}?{}", self.root, rest.join("&"));
            return Some(
                ([(header::SET_COOKIE, cookie)], Redirect::to(location.trim_end_matches('?')))
                    .into_response(),
            );
        }
        if page.is_none() || !self.has_cookie(request) {
            return Some((StatusCode::FORBIDDEN, NO_KEY_MESSAGE).into_response());
        }
        let is_own_page = header(header::ORIGIN).strip_prefix("http://") == Some(host);
        if !is_read && !is_own_page {
            return Some(
                (StatusCode::FORBIDDEN, "Only the viewer's own pages may change memory.\n").into_response(),
            );
        }
        None
    }
}

/// The middleware for every request: it checks access, and adds the security headers to the response.
pub async fn admit(State(guard): State<Arc<Guard>>, request: Request, next: Next) -> Response {
    let mut response = match guard.intercept(&request) {
        Some(response) => response,
        None => next.run(request).await,
    };
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().insert(HeaderName::from_static(name), HeaderValue::from_static(value));
    }
    response
}
