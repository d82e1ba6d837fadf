//! Renders a `Context` as text and as JSON, for the command line and the editors.
//!
//! A `Context` is the answer of `memls context`: what each agent loads at start. A file's `share` is the percentage of
//! its size limit that it uses, with that limit in words. Its `cut` is the part over the limit, which the agent never
//! sees. `controls` escapes the characters that could steer a terminal.

use serde_json::{Value, json};

use super::{Agent, Context, NamedIndex};
use crate::host::{INDEX_REASON, SKILL_REASON};
use crate::loading::{CostlyLine, FORMAT_REASONS, Loaded, ShareOfLimit, SkipCause, Skipped, name_lost};
use crate::note::{PublicText, counted, list_some, public, with_commas};
use crate::syntax::escape::{controls, controls_in_lines, inline};
use crate::syntax::paths::display;

/// From this share of a limit on, a file's longest lines are worth naming.
const NEAR_LIMIT_PERCENT: usize = 80;
/// How many of an agent's files are listed, unless the request named that agent.
const MAX_FILES_LISTED: usize = 6;
/// How many of an index's entries past the cut are named.
const MAX_LOST_NAMED: usize = 8;
/// A rough average for English text.
pub const BYTES_PER_TOKEN: usize = 4;
const NOTHING_LOADS: &str =
    "Nothing loads at start: there is no instruction file, always-on rule or MEMORY.md here.";

impl Context {
    /// Returns the loaded text itself, each file under its name. It is meant for an agent that has no other way to
    /// load memory, so the indexes that no agent loads come too.
    pub fn loaded_text(&self) -> String {
        // `files` has what any of the agents loads, and `indexes` every `MEMORY.md` that applies to the working folder.
        // An index that an agent loads is in both.
        let is_listed = |index: &Loaded| self.files.iter().any(|file| file.path == index.path);
        let files = self.files.iter().chain(self.indexes.iter().filter(|index| !is_listed(index)));
        let parts = files.filter(|file| !file.text.trim().is_empty()).map(|file| {
            let name = display(&self.base, &file.path);
            format!("From {}:\n\n{}\n", inline(&name), controls_in_lines(file.text.trim()))
        });
        parts.collect::<Vec<_>>().join("\n")
    }

    /// Returns the text report: a block for each agent, and then what no agent loads by itself.
    pub fn report(&self) -> String {
        let mut blocks: Vec<Vec<String>> = self.agents.iter().map(|agent| self.block(agent)).collect();
        // These are notes that a dialect's own tooling loads, such as those with `relevance: always`.
        let by_format: Vec<&Loaded> =
            self.files.iter().filter(|file| FORMAT_REASONS.contains(&file.reason)).collect();
        if !by_format.is_empty() {
            let mut block = vec!["Through the memory format's own loader, where that is set up:".to_owned()];
            block.extend(by_format.iter().flat_map(|file| self.file_lines(file)));
            blocks.push(block);
        }
        if !self.subagents.is_empty() {
            let names = list_some(&self.subagents, MAX_FILES_LISTED);
            blocks.push(vec![format!(
                "Subagents with memory of their own: {names}. --subagent NAME shows what one loads."
            )]);
        }
        // These indexes do not load, but an instruction file asks the agent to read them.
        let told_to_read = self.told_to_read.iter().map(|named| {
            let [index, file] = [&named.index, &named.file].map(|path| display(&self.base, path));
            format!("{} is told to read {index}, in {file}.", named.agent)
        });
        blocks.extend(Some(told_to_read.collect::<Vec<_>>()).filter(|block| !block.is_empty()));
        for (index, remedy) in &self.not_loaded {
            let name = display(&self.base, index);
            blocks.push(vec![format!("No agent loads {name}, so its notes are not found. {remedy}")]);
        }
        if blocks.is_empty() {
            blocks.push(vec![NOTHING_LOADS.to_owned()]);
        }
        let lines_of =
            |block: &Vec<String>| block.iter().map(|line| controls(line) + "\n").collect::<String>();
        blocks.iter().map(lines_of).collect::<Vec<_>>().join("\n")
    }

    /// Returns an agent's totals and its files. Unless the request named the agent, only the first few files and the
    /// files with a size limit are listed.
    fn block(&self, agent: &Agent) -> Vec<String> {
        let mut lines = vec![agent.summary().to_string()];
        let (skills, files): (Vec<&Loaded>, Vec<&Loaded>) =
            agent.files.iter().partition(|file| file.reason == SKILL_REASON);
        let mut unlisted = 0;
        for (position, file) in files.into_iter().enumerate() {
            let has_limit = file.share.is_some();
            if self.is_for_named_agent || position < MAX_FILES_LISTED || has_limit {
                lines.extend(self.file_lines(file));
            } else {
                unlisted += 1;
            }
        }
        if unlisted > 0 {
            lines.push(format!("  ... and {unlisted} more; --agent {} lists them", agent.name));
        }
        if !skills.is_empty() {
            let bytes = counted(skills.iter().map(|skill| skill.bytes).sum(), "byte");
            lines.push(format!("  {}  (names and descriptions; {bytes})", counted(skills.len(), "skill")));
        }
        lines.extend(agent.skipped.iter().map(|file| self.skipped_line(file)));
        if agent.loses_hooks {
            lines.push(
                "  Started in this subfolder, it runs no memls hook. Run `memls init` in it.".to_owned(),
            );
        }
        lines
    }

    fn skipped_line(&self, file: &Skipped) -> String {
        let cause = match file.cause {
            SkipCause::TooLarge => "it is too large",
            // Print mode is Claude Code's non-interactive mode, `claude -p`.
            SkipCause::NotApproved => {
                "an import from outside the working folder waits for your approval, which print mode never asks for"
            }
        };
        format!("  {} does not load: {cause}.", display(&self.base, &file.path))
    }

    /// Describes one file. If it has a limit, this adds how full it is, where it is cut and its longest lines.
    fn file_lines(&self, file: &Loaded) -> Vec<String> {
        let name = display(&self.base, &file.path);
        let size = counted(file.bytes, "byte");
        let mut lines = vec![format!("  {name}  ({}; {}, {size})", file.reason, counted(file.lines, "line"))];
        let Some(ShareOfLimit { percent, limit }) = &file.share else { return lines };
        lines.push(format!("    {} {percent}% of {limit}", bar(*percent)));
        if let Some(cut) = &file.cut {
            let with = if cut.entries.is_empty() { "" } else { ", with " };
            let lost = counted(cut.lost_lines, "line");
            let entries = name_lost(&cut.entries, MAX_LOST_NAMED);
            lines.push(format!("    cut at line {}: the agent never sees {lost}{with}{entries}", cut.line));
        }
        if *percent >= NEAR_LIMIT_PERCENT {
            for CostlyLine { line, characters, excerpt } in &file.costliest {
                lines.push(format!(
                    "    line {line} takes {} characters: {excerpt}",
                    with_commas(*characters)
                ));
            }
        }
        lines
    }

    /// Returns each agent's totals, in one line.
    pub fn summary(&self) -> PublicText {
        if self.agents.is_empty() {
            NOTHING_LOADS.into()
        } else {
            PublicText::join(self.agents.iter().map(Agent::summary), " ")
        }
    }

    /// Returns the report of `--format json`, whose fields `memls context --help` describes.
    pub fn json(&self) -> Value {
        let files = |files: &[Loaded]| files.iter().map(|file| self.file_json(file)).collect::<Vec<_>>();
        let agent = |agent: &Agent| {
            let skipped: Vec<_> = agent.skipped.iter().map(|file| display(&self.base, &file.path)).collect();
            json!({"name": agent.name, "title": agent.title, "bytes": agent.bytes(), "files": files(&agent.files), "skipped": skipped})
        };
        let told_to_read = |named: &NamedIndex| json!({"path": display(&self.base, &named.index), "agent": named.agent, "in": display(&self.base, &named.file)});
        let indexes = self.files.iter().chain(&self.indexes).filter(|file| file.reason == INDEX_REASON);
        json!({
            "version": 1,
            "index_percent": indexes.filter_map(|file| Some(file.share.as_ref()?.percent)).max(),
            "files": files(&self.files),
            "agents": self.agents.iter().map(agent).collect::<Vec<_>>(),
            "not_loaded": self.not_loaded.iter().map(|(path, _)| display(&self.base, path)).collect::<Vec<_>>(),
            "told_to_read": self.told_to_read.iter().map(told_to_read).collect::<Vec<_>>(),
        })
    }

    fn file_json(&self, file: &Loaded) -> Value {
        json!({
            "path": display(&self.base, &file.path),
            "reason": file.reason,
            "lines": file.lines,
            "bytes": file.bytes,
            "percent": file.share.as_ref().map(|share| share.percent),
            "limit": file.share.as_ref().map(|share| &share.limit),
            "cut": file.cut.as_ref().map(|cut| json!({"line": cut.line, "lost_lines": cut.lost_lines, "entries": cut.entries})),
            "costliest": file.costliest.iter().map(|it| json!({"line": it.line, "characters": it.characters, "text": it.excerpt})).collect::<Vec<_>>(),
        })
    }
}

impl Agent {
    /// Returns the size of the text that loads. It does not use `Loaded::bytes`, which also counts what is cut off.
    fn bytes(&self) -> usize {
        self.files.iter().map(|file| file.text.len()).sum()
    }

    fn summary(&self) -> PublicText {
        if self.files.is_empty() {
            return public!("{} loads nothing at start.", self.title);
        }
        let ending = match self.files.iter().filter(|file| file.cut.is_some()).count() {
            0 if self.skipped.is_empty() => ". Nothing is cut".into(),
            0 => public!(", and skips {}", counted(self.skipped.len(), "file")),
            cut => public!(", with {} cut short", cut),
        };
        let files = counted(self.files.len(), "file");
        let tokens = counted(self.bytes() / BYTES_PER_TOKEN, "token");
        public!(
            "{} loads {}, {} (about {}){}.",
            self.title,
            files,
            counted(self.bytes(), "byte"),
            tokens,
            ending
        )
    }
}

/// Draws a share as `[#####---------------]`.
fn bar(percent: usize) -> String {
    const WIDTH: usize = 20;
    let full_cells = (percent * WIDTH).div_ceil(100).min(WIDTH);
    format!("[{}{}]", "#".repeat(full_cells), "-".repeat(WIDTH - full_cells))
}
