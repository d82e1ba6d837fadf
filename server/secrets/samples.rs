//! Made-up secrets for tests, put together at run time so that no scanner flags the repository.

/// Returns `len` characters of `alphabet`, the same on every run. The arithmetic only serves to scramble them.
fn scrambled(alphabet: &str, len: usize) -> String {
    let letters: Vec<char> = alphabet.chars().collect();
    (0..len).map(|i| letters[(i * i * 7 + i * 23 + len) % letters.len()]).collect()
}

/// Returns letters and digits that look generated, and are the same on every run.
pub fn random(len: usize) -> String {
    scrambled("aB3cD4eF5gH6iJ7kL8mN9oP1qR2sTuVwYzZ0K", len)
}

pub fn github_token() -> String {
    ["gh", "p_", &random(36)].concat()
}

/// Returns a sample of each kind of secret: the kind's name, and a text that holds one such secret.
pub fn all() -> Vec<(&'static str, String)> {
    let hex = |len| scrambled("0a1b2c3d4e5f6789a", len);
    let upper = |len| scrambled("ABCDEFGH234567JKLMN", len);
    let key = |edge| format!("-----{edge} EC PRIVATE {}-----", "KEY");
    let r = random;
    [
        ("private-key", vec![key("BEGIN"), format!("\n{}\n{}==\n", r(64), r(6)), key("END")]),
        ("aws-access-key", vec!["AK".into(), "IA".into(), upper(16)]),
        ("sendgrid-api-key", vec!["SG".into(), format!(".{}.{}", r(22), r(43))]),
        ("jwt", vec!["ey".into(), format!("J{}.ey", r(16)), format!("J{}.{}", r(20), r(43))]),
        ("azure-client-secret", vec![r(3), "8Q".into(), "~".into(), r(34)]),
    ]
    .map(|(name, parts)| (name, parts.concat()))
    .into_iter()
    .chain(
        // Each row is a name, a prefix and the rest. The `|` hides the prefix from scanners, and is removed below.
        [
            ("aws-secret-key", "aws_secret_|access_key = ", r(40)),
            ("github-token", "gh|p_", r(36)),
            ("github-oauth-token", "gh|o_", r(36)),
            ("github-app-token", "gh|s_", r(36)),
            ("github-user-token", "gh|u_", r(36)),
            ("github-fine-grained-pat", "github|_pat_", r(82)),
            ("anthropic-api-key", "sk-|ant-api03-", r(95)),
            ("openai-project-key", "sk-|proj-", r(120)),
            ("openrouter-api-key", "sk-|or-v1-", hex(64)),
            ("openai-api-key", "s|k-", r(48)),
            ("slack-token", "xo|xb-1234-5678-", r(24)),
            ("slack-webhook", "https://hooks.sl|ack.com/services/T01/B02/", r(24)),
            ("discord-webhook", "https://discord.com/api/web|hooks/123/", r(68)),
            ("stripe-live-secret", "sk_|live_", r(24)),
            ("stripe-test-secret", "sk_|test_", r(24)),
            ("webhook-secret", "wh|sec_", r(32)),
            ("google-api-key", "AI|za", r(35)),
            ("google-oauth-secret", "GOC|SPX-", r(28)),
            ("gitlab-token", "gl|pat-", r(20)),
            ("npm-token", "np|m_", r(36)),
            ("pypi-token", "py|pi-AgE", r(80)),
            ("huggingface-token", "h|f_", r(34)),
            ("twilio-api-key", "S|K", hex(32)),
            ("azure-storage-key", "Account|Key=", r(86)),
            ("telegram-bot-token", "123456789:|AA", r(33)),
            ("digitalocean-token", "do|p_v1_", hex(64)),
            ("shopify-token", "shp|at_", hex(32)),
            ("linear-api-key", "lin_|api_", r(40)),
            ("notion-token", "nt|n_", r(46)),
            ("groq-api-key", "gs|k_", r(52)),
            ("xai-api-key", "xa|i-", r(80)),
            ("supabase-key", "sb|p_", hex(40)),
            ("docker-token", "dckr|_pat_", r(27)),
            ("vault-token", "hv|s.", r(90)),
            ("atlassian-token", "ATA|TT", r(180)),
            ("sentry-token", "sntr|ys_", r(60)),
            ("age-secret-key", "AGE-SEC|RET-KEY-1", upper(58)),
            ("1password-service-token", "op|s_eyJ", r(260)),
            ("1password-secret-key", "A|3-", [6, 11, 5, 5, 5].map(upper).join("-")),
            ("adobe-client-secret", "p8|e-", r(32)),
            ("airtable-token", "p|at", r(14) + "." + &hex(64)),
            ("alibaba-access-key", "LT|AI", r(20)),
            ("artifactory-token", "AK|Cp", r(69)),
            ("aws-bedrock-key", "AB|SK", r(128)),
            ("azure-sas-signature", "https://a.test/b?sv=2022-11-02&sp=r&si|g=", r(43) + "%3D"),
            ("brevo-api-key", "xkey|sib-", hex(64) + "-" + &r(16)),
            ("buildkite-token", "bk|ua_", hex(40)),
            ("circleci-token", "CCI|PAT_", r(22) + "_" + &hex(40)),
            ("clojars-token", "CLO|JARS_", hex(60)),
            ("cloudflare-origin-key", "v1|.0-", hex(24) + "-" + &hex(146)),
            ("databricks-token", "da|pi", hex(32)),
            ("doppler-token", "dp|.pt.", r(43)),
            ("duffel-token", "duf|fel_live_", r(43)),
            ("dynatrace-token", "dt|0c01.", upper(24) + "." + &upper(64)),
            ("easypost-key", "EZ|AK", r(54)),
            ("facebook-token", "EA|AM", r(140)),
            ("figma-token", "fi|gd_", r(40)),
            ("flutterwave-key", "FLW|SECK-", hex(32) + "-X"),
            ("fly-token", "fo|1_", r(43)),
            ("frameio-token", "fio|-u-", r(64)),
            ("grafana-token", "gl|sa_", r(32) + "_" + &hex(8)),
            ("harness-key", "pa|t.", [22, 24, 20].map(r).join(".")),
            ("heroku-key", "HR|KU-AA", r(58)),
            ("infracost-key", "ic|o-", r(32)),
            ("intra42-secret", "s-s4|t2ud-", hex(64)),
            ("langsmith-key", "ls|v2_pt_", hex(32) + "_" + &hex(10)),
            ("netlify-token", "nf|p_", r(36)),
            ("new-relic-key", "NR|AK-", upper(27)),
            ("nvidia-key", "nv|api-", r(64)),
            ("octopus-key", "AP|I-", upper(26)),
            ("openshift-token", "sha|256~", r(43)),
            ("perplexity-key", "pp|lx-", r(48)),
            ("pinecone-key", "pc|sk_", r(70)),
            ("planetscale-token", "psc|ale_pw_", r(43)),
            ("postman-key", "PM|AK-", hex(24) + "-" + &hex(34)),
            ("prefect-key", "pn|u_", r(36)),
            ("pulumi-token", "pu|l-", hex(40)),
            ("readme-key", "rd|me_", hex(70)),
            ("replicate-token", "r|8_", r(37)),
            ("rubygems-key", "ruby|gems_", hex(48)),
            ("scalingo-token", "tk|-us-", r(48)),
            ("settlemint-token", "sm_|aat_", r(16)),
            ("shippo-token", "ship|po_live_", hex(40)),
            ("sonar-token", "sq|u_", hex(40)),
            ("sourcegraph-token", "sg|p_", hex(40)),
            ("square-token", "sq0|atp-", r(22)),
            ("tailscale-key", "tsk|ey-auth-", r(12) + "-" + &r(32)),
            (
                "teams-webhook",
                "https://a.webhook.office.com/webhookb2/a@b/Incoming|Webhook/",
                hex(32) + "/" + &hex(36),
            ),
            ("terraform-token", "a1B2c3D4e5F6g7.atl|asv1.", r(67)),
            ("maxmind-key", "", r(6) + "_" + &r(29) + "_mmk"),
            ("basic-auth", "Authorization: Ba|sic ", r(28)),
            ("authorization-token", "Authorization: to|ken ", r(40)),
            ("url-token", "https:|//", r(40) + "@github.com/a/b"),
            ("command-password", "curl -s -|u app:", r(12)),
            ("bearer-token", "Bea|rer ", r(32)),
            ("password-assignment", "pass|word: ", r(12)),
            ("generic-api-key", "ACME_API|_KEY=", hex(32)),
            ("postgres-conn", "postgres:|//app:", r(12) + "@db/main"),
            ("mysql-conn", "mysql:|//app:", r(12) + "@db/main"),
            ("mongodb-conn", "mongodb+srv:|//app:", r(12) + "@db/main"),
            ("redis-conn", "redis:|//:", r(12) + "@db"),
            ("url-password", "https:|//app:", r(12) + "@host"),
        ]
        .map(|(name, prefix, value)| (name, prefix.replace('|', "") + &value)),
    )
    .collect()
}
