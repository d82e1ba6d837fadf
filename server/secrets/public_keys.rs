//! Keys that a site hands to every visitor's browser. They look like secrets, and are none.

use super::Secret;
use super::assignments::{MAX_NAME_BYTES, trailing_name};
use crate::syntax::Slice;

/// PostHog's project key, Mapbox's public token, New Relic's browser key, and Supabase's and RevenueCat's public keys.
const PREFIXES: [&str; 6] = ["phc_", "pk.", "NRJS-", "sb_publishable_", "appl_", "goog_"];
/// How the name of a public key ends. reCAPTCHA's secret looks like its site key, so only the name tells.
const NAMES: [&str; 11] = [
    "site key",
    "anon key",
    "public api key",
    "publishable api key",
    "search only key",
    "search only api key",
    "algolia search key",
    "algolia search api key",
    "mixpanel token",
    "mixpanel project token",
    "firebase api key",
];
/// `"role":"anon"` in Base64, at each of the three offsets at which it can stand. That is Supabase's public JWT.
const ANONYMOUS_ROLE: [&str; 3] = ["InJvbGUiOiJhbm9uI", "Jyb2xlIjoiYW5vbi", "icm9sZSI6ImFub24i"];

/// How far after a key the domain in Firebase's settings is looked for.
const MAX_BYTES_TO_DOMAIN: usize = 160;
/// How far before a value its name is looked for.
const MAX_BYTES_TO_NAME: usize = 80;

/// Whether `secret`, which the scan found in `text`, is really a public key. `secret.name` is the pattern that
/// matched. Only the patterns that also match public keys are considered, so a GitHub token stays a secret even if it
/// is called `site_key`.
pub fn is_public(text: &str, secret: &Secret) -> bool {
    let value = secret.span.of(text);
    // Every JWT starts with `eyJ`, which is `{"` in Base64.
    let is_anonymous = || value.starts_with("eyJ") && ANONYMOUS_ROLE.iter().any(|role| value.contains(role));
    // Google's keys are all alike, but Firebase's web settings name their domain beside the key.
    let is_firebase = || {
        let is_in_settings =
            text.after(secret.span.end()).before(MAX_BYTES_TO_DOMAIN).contains(".firebaseapp.com");
        value.starts_with("AIza") && (is_in_settings || name_of(text, secret).ends_with(" firebase api key"))
    };
    match &*secret.name {
        "jwt" => is_anonymous(),
        "google-api-key" => is_firebase(),
        "generic-api-key" | "bearer-token" => {
            let name = name_of(text, secret);
            let has_public_name =
                NAMES.iter().any(|public| name.strip_suffix(public).is_some_and(|head| head.ends_with(' ')));
            // Datadog's token for browsers is `pub` and hexadecimal digits.
            let is_datadog_client =
                value.strip_prefix("pub").is_some_and(|rest| rest.bytes().all(|b| b.is_ascii_hexdigit()));
            PREFIXES.iter().any(|prefix| value.starts_with(prefix))
                || (has_public_name && !name.contains("secret"))
                || is_datadog_client
                || is_anonymous()
                || is_firebase()
        }
        _ => false,
    }
}

/// Returns the name that the secret is assigned to, in small letters and with a space before each word, so that whole
/// words can be matched. `RECAPTCHA_SITE_KEY="…"` gives " recaptcha site key".
fn name_of(text: &str, secret: &Secret) -> String {
    let before = text.before(secret.span.start());
    let recent = before.after(before.len().saturating_sub(MAX_BYTES_TO_NAME));
    // The quotes and the `=` before the value are dropped. The last argument is what may join the words of a name.
    let name = trailing_name(recent.trim_end_matches(|c: char| !c.is_alphanumeric()), MAX_NAME_BYTES, "_- ");
    format!(" {}", name.to_ascii_lowercase().replace(['_', '-'], " "))
}

#[cfg(test)]
mod tests {
    use crate::secrets::Scanner;
    use crate::secrets::samples::{github_token, random};

    #[test]
    fn a_key_for_browsers_passes_and_its_secret_twin_does_not() {
        let jwt = |role: &str| format!("{0}J{1}.{0}J{2}{role}{2}.{1}", "ey", random(20), random(8));
        let google = ["AI", "za", &random(35)].concat();
        for (public, secret) in [
            (format!("site_key: 6L{}", random(38)), format!("secret_key: 6L{}", random(38))),
            (format!("RECAPTCHA_SITE_KEY=\"{}\"", random(40)), format!("WEBSITE_KEY=\"{}\"", random(40))),
            (format!("POSTHOG_API_KEY=phc_{}", random(43)), format!("POSTHOG_API_KEY=phx_{}", random(43))),
            (format!("MAPBOX_TOKEN=pk.{}", random(60)), format!("MAPBOX_TOKEN=sk.{}", random(60))),
            (format!("ALGOLIA_SEARCH_KEY={}", random(32)), format!("ALGOLIA_ADMIN_KEY={}", random(32))),
            (
                format!("SUPABASE_KEY={}", jwt("InJvbGUiOiJhbm9uI")),
                format!("ANON_KEY={}", jwt("InJvbGUiOiJzZXJ2a")),
            ),
            (format!("apiKey: '{google}',\nauthDomain: 'a.firebaseapp.com'"), format!("apiKey: '{google}'")),
            (format!("**Site_key:** `{}`", random(40)), format!("site_key: {}", github_token())),
        ] {
            assert_eq!(Scanner::default().scan(&public), [], "{public}");
            assert_eq!(Scanner::default().scan(&secret).len(), 1, "{secret}");
        }
    }
}
