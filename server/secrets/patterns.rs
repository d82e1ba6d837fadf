//! The credentials that can be recognised by their shape alone, such as GitHub's `ghp_…` tokens.

use regex::bytes::{Regex, RegexBuilder};

use super::Secret;
use super::placeholders::{is_placeholder, looks_random};
use crate::syntax::{Slice, Span};

pub struct Pattern {
    /// The kind of secret, as findings and `<REDACTED:name>` show it.
    pub name: &'static str,
    /// Every match contains one of these keywords, so the regex is run only on a text that has one. A keyword with a
    /// capital, such as `AKIA`, must have exactly that case. Any other may have any case.
    pub keywords: &'static [&'static str],
    /// The regex is compiled without Unicode. The secret is the capture group that matched, or else the whole match.
    pub regex: &'static str,
    /// Whether a keyword counts only if random-looking characters follow it at once. This saves time: the ordinary word
    /// `path` then does not make the scanner compile the regex for the keyword `pat`.
    is_followed_by_random_text: bool,
}

/// A pattern whose regex is run whatever follows its keyword.
const fn pattern(name: &'static str, keywords: &'static [&'static str], regex: &'static str) -> Pattern {
    Pattern { name, keywords, regex, is_followed_by_random_text: false }
}

/// Like `pattern`, but the regex is run only if random-looking characters follow the keyword at once.
const fn token(name: &'static str, keywords: &'static [&'static str], regex: &'static str) -> Pattern {
    Pattern { name, keywords, regex, is_followed_by_random_text: true }
}

/// Each row is a name, keywords and a regex. If two patterns can match the same text, the more specific is first.
#[rustfmt::skip]
pub const PATTERNS: [Pattern; 99] = [
    pattern("private-key", &["PRIVATE KEY"], r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:[\s>]|\\[nr]|(?:Proc-Type|DEK-Info|Version|Comment):[^\n]*)*[A-Za-z0-9+/=]{20,}(?:(?:[A-Za-z0-9+/=\s>]|\\[nr])*-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----|(?:(?:[\s>]|\\[nr])+[A-Za-z0-9+/=]{20,})*)"),
    pattern("aws-access-key", &["AKIA", "ASIA"], r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\b((?:AKIA|ASIA)[A-Z0-9]{16})_"),
    pattern("aws-secret-key", &["secret_access", "secretaccess", "secret access", "aws_secret", "aws secret"], r#"(?i)(?:aws[_ ]secret(?:[_ ]access)?(?:[_ ]key)?|secret[_ ]?access[_ ]?key)["'`*]*\s*[:=]?[\s"'`*]*([A-Za-z0-9/+]{40,})"#),
    pattern("github-token", &["ghp_"], r"\bghp_[A-Za-z0-9]{30,}"),
    pattern("github-oauth-token", &["gho_"], r"\bgho_[A-Za-z0-9]{30,}"),
    pattern("github-app-token", &["ghs_", "ghr_"], r"\bgh[sr]_[A-Za-z0-9]{30,}"),
    pattern("github-user-token", &["ghu_"], r"\bghu_[A-Za-z0-9]{30,}"),
    pattern("github-fine-grained-pat", &["github_pat_"], r"\bgithub_pat_\w{40,}"),
    pattern("anthropic-api-key", &["sk-ant-"], r"\bsk-ant-[\w-]{24,}"),
    pattern("openai-project-key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], r"\bsk-(?:proj|svcacct|admin)-[\w-]{24,}"),
    pattern("openrouter-api-key", &["sk-or-"], r"\bsk-or-v1-[0-9a-f]{40,}"),
    pattern("openai-api-key", &["sk-"], r"\bsk-[A-Za-z0-9]{20,}"),
    pattern("slack-token", &["xox", "xapp-"], r"\b(?:xox[abeprs]|xapp)-[0-9]+-[A-Za-z0-9-]{10,}"),
    pattern("slack-webhook", &["hooks.slack.com"], r"hooks\.slack\.com/(?:services|workflows|triggers)/([A-Za-z0-9/]{30,})"),
    pattern("discord-webhook", &["api/webhooks/"], r"discord(?:app)?\.com/api/webhooks/[0-9]+/([\w-]{40,})"),
    pattern("stripe-live-secret", &["sk_live_", "rk_live_", "sk_prod_", "rk_prod_"], r"\b[sr]k_(?:live|prod)_[A-Za-z0-9]{16,}"),
    pattern("stripe-test-secret", &["sk_test_", "rk_test_"], r"\b[sr]k_test_[A-Za-z0-9]{24,}"),
    pattern("webhook-secret", &["whsec_"], r"\bwhsec_[A-Za-z0-9+/=]{20,}"),
    pattern("google-api-key", &["AIza"], r"\bAIza[\w-]{35,}"),
    pattern("google-oauth-secret", &["GOCSPX-", "ya29."], r"\b(?:GOCSPX-|ya29\.)[\w-]{24,}"),
    pattern("jwt", &["eyJ"], r"\beyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]{10,}"),
    pattern("gitlab-token", &["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "glffct-", "glft-", "glimt-", "glagent-", "gloas-", "glsoat-", "GR1348941"], r"\b(?:gl(?:pat|dt|rt|ptt|cbt|ffct|ft|imt|agent|oas|soat)-|GR1348941)[\w-]{20,}(?:\.\w+\.\w+)?"),
    pattern("npm-token", &["npm_"], r"\bnpm_[A-Za-z0-9]{36,}"),
    pattern("pypi-token", &["pypi-"], r"\bpypi-AgE[\w-]{40,}"),
    pattern("huggingface-token", &["hf_", "api_org_"], r"\b(?:hf|api_org)_[A-Za-z0-9]{30,}"),
    pattern("sendgrid-api-key", &["SG."], r"\bSG\.[\w-]{20,}\.[\w-]{30,}"),
    pattern("twilio-api-key", &["SK"], r"\bSK[0-9a-f]{32}\b"),
    pattern("azure-storage-key", &["AccountKey=", "SharedAccessKey="], r"(?:AccountKey|SharedAccessKey)=([A-Za-z0-9+/]{40,}=*)"),
    pattern("azure-client-secret", &["8Q~", "7Q~"], r"[\w~.]{3}[78]Q~[\w~.-]{30,}"),
    pattern("telegram-bot-token", &[":AA"], r"[0-9]{8,}:AA[\w-]{32,}"),
    pattern("digitalocean-token", &["dop_v1_", "doo_v1_", "dor_v1_"], r"\bdo[por]_v1_[0-9a-f]{64}"),
    pattern("shopify-token", &["shpat_", "shpss_", "shpca_", "shppa_"], r"\bshp(?:at|ss|ca|pa)_[0-9a-fA-F]{32,}"),
    pattern("linear-api-key", &["lin_api_"], r"\blin_api_[A-Za-z0-9]{32,}"),
    pattern("notion-token", &["ntn_"], r"\bntn_[A-Za-z0-9]{40,}"),
    pattern("groq-api-key", &["gsk_"], r"\bgsk_[A-Za-z0-9]{40,}"),
    pattern("xai-api-key", &["xai-"], r"\bxai-[A-Za-z0-9]{60,}"),
    pattern("supabase-key", &["sbp_", "sb_secret_"], r"\b(?:sbp_[0-9a-f]{40}|sb_secret_[\w-]{24,})"),
    pattern("docker-token", &["dckr_pat_"], r"\bdckr_pat_[\w-]{24,}"),
    pattern("vault-token", &["hvs.", "hvb."], r"\bhv[sb]\.[\w-]{24,}"),
    pattern("atlassian-token", &["ATATT"], r"\bATATT[\w=-]{60,}"),
    pattern("sentry-token", &["sntrys_", "sntryu_"], r"\bsntry[su]_[\w+/=]{40,}"),
    pattern("age-secret-key", &["AGE-SECRET"], r"\bAGE-SECRET-KEY-1[A-Z0-9]{58}"),
    token("1password-service-token", &["ops_eyJ"], r"\bops_eyJ[\w+/-]{100,}=*"),
    token("1password-secret-key", &["A3-"], r"\bA3-[A-Z0-9]{6}-[A-Z0-9]{6}-?[A-Z0-9]{5}(?:-[A-Z0-9]{5}){3}\b"),
    token("adobe-client-secret", &["p8e-"], r"\bp8e-[\w-]{32}\b"),
    token("airtable-token", &["pat"], r"\bpat[A-Za-z0-9]{14}\.[0-9a-f]{64}\b"),
    token("alibaba-access-key", &["LTAI"], r"\bLTAI[A-Za-z0-9]{20}\b"),
    token("artifactory-token", &["AKCp", "cmVmd"], r"\b(?:AKCp[A-Za-z0-9]{69}|cmVmd[A-Za-z0-9]{59})\b"),
    token("aws-bedrock-key", &["ABSK", "bedrock-api-key-"], r"\b(?:ABSK|bedrock-api-key-)[A-Za-z0-9+/]{100,}=*"),
    token("azure-sas-signature", &["sig="], r"\bsv=20[0-9-]{8}&(?:[^\s&]*&){0,20}sig=([\w%+/]{40,}=?)|\bsig=([\w%+/]{40,}=?)&(?:[^\s&]*&){0,20}s[ev]=[0-9]"),
    token("brevo-api-key", &["xkeysib-", "xsmtpsib-"], r"\bx(?:key|smtp)sib-[0-9a-f]{64}-[A-Za-z0-9]{16}"),
    token("buildkite-token", &["bkua_"], r"\bbkua_[A-Za-z0-9]{40,}"),
    token("circleci-token", &["CCIPAT_", "CCIPRJ_"], r"\bCCIP(?:AT|RJ)_[A-Za-z0-9]{20,}_[0-9a-f]{40}"),
    token("clojars-token", &["CLOJARS_"], r"\bCLOJARS_[a-z0-9]{60}"),
    token("cloudflare-origin-key", &["v1.0-"], r"\bv1\.0-[0-9a-f]{24}-[0-9a-f]{146}"),
    token("databricks-token", &["dapi"], r"\bdapi[0-9a-f]{32}(?:-[0-9])?\b"),
    token("doppler-token", &["dp."], r"\bdp\.(?:pt|ct|sa|scim|audit|st(?:\.[a-z0-9_-]{2,35})?)\.[A-Za-z0-9]{40,}"),
    token("duffel-token", &["duffel_"], r"\bduffel_(?:test|live)_[\w=-]{43,}"),
    token("dynatrace-token", &["dt0"], r"\bdt0[a-z][0-9]{2}\.[A-Za-z0-9]{24}\.[A-Za-z0-9]{64}"),
    token("easypost-key", &["EZAK", "EZTK"], r"\bEZ[AT]K[A-Za-z0-9]{54}\b"),
    token("facebook-token", &["EAAM", "EAAC"], r"(?:^|[^\w+/])(EAA[MC][A-Za-z0-9]{100,})(?:$|[^\w+/=])"),
    token("figma-token", &["figd_"], r"\bfigd_[\w-]{40,}"),
    token("flutterwave-key", &["FLWSECK"], r"\bFLWSECK(?:_TEST)?-[A-Za-z0-9]{12,}(?:-X)?"),
    token("fly-token", &["fo1_", "fm1a_", "fm1r_", "fm2_"], r"\b(?:fo1_[\w-]{43,}|fm(?:1[ar]|2)_[A-Za-z0-9+/]{100,}=*)"),
    token("frameio-token", &["fio-u-"], r"\bfio-u-[\w=-]{64,}"),
    token("grafana-token", &["glsa_", "glc_", "eyJrIjoi"], r"\b(?:glsa_[A-Za-z0-9]{32}_[0-9a-fA-F]{8}|glc_[A-Za-z0-9+/]{32,}=*|eyJrIjoi[A-Za-z0-9]{70,}=*)"),
    token("harness-key", &["pat.", "sat."], r"\b[ps]at\.[\w-]{22}\.[A-Za-z0-9]{24}\.[A-Za-z0-9]{20}"),
    token("heroku-key", &["HRKU-"], r"\bHRKU-[\w-]{36,}"),
    token("infracost-key", &["ico-"], r"\bico-[A-Za-z0-9]{32}\b"),
    token("intra42-secret", &["s-s4t2"], r"\bs-s4t2(?:ud|af)-[0-9a-f]{64}"),
    token("langsmith-key", &["lsv2_"], r"\blsv2_(?:pt|sk)_[0-9a-f]{32}_[0-9a-f]{10}"),
    token("netlify-token", &["nfp_"], r"\bnfp_[A-Za-z0-9]{36,}"),
    token("new-relic-key", &["NRAK-", "NRII-"], r"\b(?:NRAK-[A-Z0-9]{27}|NRII-[\w-]{32,})"),
    token("nvidia-key", &["nvapi-"], r"\bnvapi-[\w-]{60,}"),
    token("octopus-key", &["API-"], r"\bAPI-[A-Z0-9]{26,32}\b"),
    token("openshift-token", &["sha256~"], r"\bsha256~[\w-]{43,}"),
    token("perplexity-key", &["pplx-"], r"\bpplx-[A-Za-z0-9]{40,}"),
    token("pinecone-key", &["pcsk_"], r"\bpcsk_\w{60,}"),
    token("planetscale-token", &["pscale_"], r"\bpscale_(?:pw|tkn|oauth)_[\w=.-]{31,}[\w=-]"),
    token("postman-key", &["PMAK-"], r"\bPMAK-[0-9a-fA-F]{24}-[0-9a-fA-F]{34}"),
    token("prefect-key", &["pnu_", "pnb_"], r"\bpn[ub]_[A-Za-z0-9]{36,}"),
    token("pulumi-token", &["pul-"], r"\bpul-[0-9a-f]{40}\b"),
    token("readme-key", &["rdme_"], r"\brdme_[a-z0-9]{70}"),
    token("replicate-token", &["r8_"], r"\br8_[A-Za-z0-9]{37,}"),
    token("rubygems-key", &["rubygems_"], r"\brubygems_[0-9a-f]{48}"),
    token("scalingo-token", &["tk-us-"], r"\btk-us-[\w-]{48,}"),
    token("settlemint-token", &["sm_aat_", "sm_pat_", "sm_sat_"], r"\bsm_[aps]at_[A-Za-z0-9]{16,}"),
    token("shippo-token", &["shippo_"], r"\bshippo_(?:live|test)_[0-9a-fA-F]{40}"),
    token("sonar-token", &["squ_", "sqp_", "sqa_"], r"\bsq[upa]_[0-9a-f]{40}\b"),
    token("sourcegraph-token", &["sgp_"], r"\bsgp_(?:[0-9a-f]{16}_|local_)?[0-9a-f]{40}"),
    token("square-token", &["sq0atp-", "sq0csp-", "EAAA"], r"\bsq0(?:atp|csp)-[\w-]{22,}|(?:^|[^\w+/-])(EAAA[\w-]{60})(?:$|[^\w+/=-])"),
    token("tailscale-key", &["tskey-"], r"\btskey-[a-z]+-[A-Za-z0-9]{8,}-[A-Za-z0-9]{24,}"),
    token("teams-webhook", &["IncomingWebhook/"], r"\.office\.com/webhook\S{1,120}/IncomingWebhook/([0-9a-f]{32}/[\w/-]{36,})"),
    token("terraform-token", &[".atlasv1."], r"\b[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}"),
    pattern("maxmind-key", &["_mmk"], r"\b[A-Za-z0-9]{6}_[A-Za-z0-9]{29}_mmk\b"),
    pattern("basic-auth", &["authorization"], r#"(?i)authorization["']?\s*[:=]\s*["']?Basic ([A-Za-z0-9+/]{16,}=*)"#),
    pattern("authorization-token", &["authorization"], r#"(?i)authorization["']?\s*[:=]\s*["']?(?:token|apikey|bot) ([\w.-]{20,})"#),
    pattern("url-token", &["@git"], r"https://([A-Za-z0-9_-]{32,})@git"),
    pattern("bearer-token", &["bearer "], r"(?i)\bBearer +([\w~+/-][\w.~+/-]{18,}[\w~+/-]=*)"),
];

impl Pattern {
    /// Whether the keyword found at `at` can belong to a match: it has the right case, and starts a word.
    pub fn may_start(&self, text: &str, at: usize, keyword: &str) -> bool {
        let has_case =
            !keyword.bytes().any(|b| b.is_ascii_uppercase()) || text.after(at).starts_with(keyword);
        let in_word = at > 0 && text.byte(at - 1).is_some_and(|b| b.is_ascii_alphabetic());
        // These keywords are from the middle or the end of a match, as in `…@github.com`, `….atlasv1.…`, `…_mmk`,
        // Azure's `abc8Q~…` and `awsSecretAccessKey`.
        let may_be_in_word =
            keyword.starts_with(['@', '.', '_']) || keyword.ends_with("Q~") || keyword.starts_with("secret");
        let starts_word = !in_word || may_be_in_word || follows_escape(text, at);
        has_case
            && starts_word
            && (!self.is_followed_by_random_text || may_be_generated(text.after(at + keyword.len())))
    }

    pub fn compile(&self) -> Option<Regex> {
        let regex = RegexBuilder::new(self.regex).unicode(false).build();
        regex.inspect_err(|error| tracing::error!("secret pattern {}: {error}", self.name)).ok()
    }

    /// Returns the secrets that `regex`, this pattern's compiled one, matches in `text`, less the examples.
    pub fn find(&self, regex: &Regex, text: &str) -> Vec<Secret> {
        let haystack = with_word_breaks(text, self.keywords);
        // No regex has more than two groups, which are alternatives. Group 0 is the whole match.
        let spans =
            regex.captures_iter(haystack.as_ref()).filter_map(|hit| hit.get(1).or(hit.get(2)).or(hit.get(0)));
        let secrets = spans.map(|hit| Span::from(hit.range())).filter(|span| self.is_real(span.of(text)));
        // Manuals show the start of a header, as in `Bearer eyJhbGciOiJIUzI1NiIs...`.
        let secrets = secrets
            .filter(|span| self.name != "bearer-token" || !super::placeholders::is_cut_short(text, *span));
        secrets.map(|span| Secret { span, name: self.name.into() }).collect()
    }

    /// Whether a match is a credential, and not an example of one.
    fn is_real(&self, value: &str) -> bool {
        match self.name {
            // A long key can hold a short placeholder word by chance. So only `EXAMPLE` or `xxxxxxxx` marks an example.
            "private-key" => !value.contains("EXAMPLE") && !value.to_ascii_lowercase().contains("xxxxxxxx"),
            // Ordinary words fit these too, as in `Bearer authentication-with-rotation`.
            "bearer-token" | "openai-api-key" | "aws-secret-key" | "authorization-token" | "url-token" => {
                !is_placeholder(value) && looks_random(value)
            }
            // Its shape is `API-` and capitals, so only a digit tells it from a name.
            "octopus-key" => !is_placeholder(value) && value.bytes().any(|b| b.is_ascii_digit()),
            // Small letters alone are words, not generated text.
            _ => {
                !is_placeholder(value) && value.bytes().any(|b| b.is_ascii_digit() || b.is_ascii_uppercase())
            }
        }
    }
}

/// Whether `rest` opens with a long run of a token's characters that is more than small letters.
fn may_be_generated(rest: &str) -> bool {
    const MIN_RUN_BYTES: usize = 12;
    const MAX_RUN_BYTES: usize = 80;
    let run =
        rest.bytes().take(MAX_RUN_BYTES).take_while(|b| b.is_ascii_alphanumeric() || b"_-.+/=%".contains(b));
    run.clone().count() >= MIN_RUN_BYTES
        && run.into_iter().any(|b| b.is_ascii_digit() || b.is_ascii_uppercase())
}

/// Whether an escape ends at `at`, as in pasted JSON (`\n`) or a URL (`%20`).
fn follows_escape(text: &str, at: usize) -> bool {
    let head = text.before(at);
    ["\\n", "\\r", "\\t"].iter().any(|escape| head.ends_with(escape))
        || at.checked_sub("%20".len()).and_then(|offset| text.byte(offset)) == Some(b'%')
}

/// Returns `text` with a space before each keyword that follows an underscore or an escape, as in `_ghp_…` or
/// `\nghp_…`, where a regex's `\b` would not match. The space replaces a byte, so offsets stay the same.
fn with_word_breaks<'a>(text: &'a str, keywords: &[&str]) -> std::borrow::Cow<'a, [u8]> {
    let mut bytes = std::borrow::Cow::from(text.as_bytes());
    // The filter drops keywords that can stand in the middle of a match, such as the `secret_access` of
    // `aws_secret_access_key`. The byte before such a keyword is part of the match, and must stay.
    let prefixes =
        keywords.iter().filter(|word| !word.contains("secret") && !word.starts_with(['@', '.', '_']));
    for (at, _) in prefixes.flat_map(|word| text.match_indices(word)) {
        let is_break = text.before(at).ends_with('_') || follows_escape(text, at);
        if is_break && let Some(byte) = bytes.to_mut().get_mut(at - 1) {
            *byte = b' ';
        }
    }
    bytes
}
