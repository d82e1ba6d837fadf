//! Shows the client how far the indexing of notes has come. Indexing gives each passage a vector, with which search
//! goes by meaning. It runs on another thread, which reports through a channel to a task that talks to the client.

use std::time::Duration;

use tokio::sync::watch;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::ProgressToken;

use crate::note::counted;
use crate::progress::Progress;

const TIME_BETWEEN_REPORTS: Duration = Duration::from_millis(200);

/// Holds how many passages still lack a vector, or `None` while none is being indexed.
pub struct IndexingProgress {
    passages_left: watch::Sender<Option<u64>>,
}

impl IndexingProgress {
    /// Starts the task that shows the progress. It ends after this value is dropped.
    pub fn shown_to(client: Client) -> Self {
        let (sender, passages_left) = watch::channel(None);
        tokio::spawn(show(client, passages_left));
        Self { passages_left: sender }
    }

    /// For a client that cannot show progress.
    pub fn hidden() -> Self {
        Self { passages_left: watch::Sender::new(None) }
    }
}

impl Progress for IndexingProgress {
    /// The indexing runs in short turns, and `done` starts from 0 in each turn. So only the number of passages that are
    /// left is passed on.
    fn report(&self, _: &'static str, done: u64, total: u64) {
        self.passages_left
            .send_replace(Some(total.saturating_sub(done)).filter(|&passages_left| passages_left > 0));
    }
}

/// Shows one progress bar for each run of indexing, from when passages are left until none is. It stops for good if the
/// client refuses a bar.
async fn show(client: Client, mut passages_left: watch::Receiver<Option<u64>>) {
    for run in 1.. {
        // The first count of a run is its 100%. It is never 0, as `report` sends `None` for that.
        let Ok(Some(total)) = passages_left.wait_for(Option::is_some).await.map(|count| *count) else {
            return;
        };
        let token = ProgressToken::String(format!("memls/indexing/{run}"));
        if client.create_work_done_progress(token.clone()).await.is_err() {
            return;
        }
        let bar = client.progress(token, "Indexing notes").with_message("").with_percentage(0).begin().await;
        let mut latest = Some(total);
        while let Some(passages) = latest {
            let percent = 100 * total.saturating_sub(passages) / total;
            bar.report_with_message(
                format!("{} left", counted(passages as usize, "passage")),
                percent as u32,
            )
            .await;
            tokio::time::sleep(TIME_BETWEEN_REPORTS).await;
            latest = passages_left.changed().await.ok().and_then(|()| *passages_left.borrow_and_update());
        }
        bar.finish().await;
    }
}
