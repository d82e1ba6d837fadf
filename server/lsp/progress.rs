//! Shows the client how far the indexing of notes has come.

use std::time::Duration;

use tokio::sync::watch;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::ProgressToken;

use crate::note::counted;
use crate::progress::Progress;

const TIME_BETWEEN_REPORTS: Duration = Duration::from_millis(200);

/// Holds how many notes still lack a vector, or `None` while none is being indexed.
pub struct Indexing(watch::Sender<Option<u64>>);

impl Indexing {
    /// With no client, nothing is shown.
    pub fn shown_to(client: Option<Client>) -> Self {
        let (sender, left) = watch::channel(None);
        if let Some(client) = client {
            tokio::spawn(show(client, left));
        }
        Self(sender)
    }

    pub fn is_running(&self) -> bool {
        self.0.borrow().is_some()
    }

    pub fn finish(&self) {
        self.0.send_replace(None);
    }
}

impl Progress for Indexing {
    /// Each turn counts from nought, so only what is left carries over.
    fn report(&self, _: &'static str, done: u64, total: u64) {
        self.0.send_replace(Some(total.saturating_sub(done)).filter(|&left| left > 0));
    }
}

async fn show(client: Client, mut left: watch::Receiver<Option<u64>>) {
    for run in 1.. {
        let Ok(Some(total)) = left.wait_for(Option::is_some).await.map(|it| *it) else { return };
        let token = ProgressToken::String(format!("memls/indexing/{run}"));
        if client.create_work_done_progress(token.clone()).await.is_err() {
            return;
        }
        let bar = client.progress(token, "Indexing notes").with_message("").with_percentage(0).begin().await;
        let mut latest = Some(total);
        while let Some(notes) = latest {
            let percent = 100 * total.saturating_sub(notes) / total;
            bar.report_with_message(format!("{} left", counted(notes as usize, "note")), percent as u32)
                .await;
            tokio::time::sleep(TIME_BETWEEN_REPORTS).await;
            latest = left.changed().await.ok().and_then(|()| *left.borrow_and_update());
        }
        bar.finish().await;
    }
}
