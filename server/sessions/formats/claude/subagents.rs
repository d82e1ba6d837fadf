//! The transcripts of a session's subagents, at `<session id>/subagents/agent-<id>.jsonl`. Their lines are like the
//! session's own, with `"isSidechain": true`. Only their tools' calls become turns.

use std::path::{Path, PathBuf};

use super::record::Record;
use crate::disk::Disk;
use crate::host::claude::HOST;
use crate::sessions::formats::json::parse;
use crate::sessions::recorder::Recorder;
use crate::syntax::paths::name_of;

pub(super) fn find(disk: &Disk, transcript: &Path) -> Vec<PathBuf> {
    let mut files = disk.children(&transcript.with_extension("").join("subagents"));
    files.retain(|path| name_of(path).ends_with(".jsonl"));
    files
}

pub(super) fn read_line(line: &str, recorder: &mut Recorder) {
    let Some(record) = parse::<Record>(line) else { return };
    if let Some(folder) = record.cwd {
        recorder.folder = folder;
    }
    recorder.set_time(record.timestamp.as_deref());
    recorder.learn_secrets_in_json(&record.attachment);
    let message = record.message.unwrap_or_default();
    recorder.learn_secrets(&message.text());
    for block in message.content.0 {
        if let Some(name) = &block.name {
            recorder.tool_call(&HOST, &block.id, name, &block.input);
        }
        block.record_result(recorder);
    }
}
