//! `memls search`.

use std::path::PathBuf;

use serde_json::json;

use super::args::{PlainFormat, SearchArgs};
use super::console::{print, say};
use super::sight::{Reach, Sight};
use super::{Exit, Failure, formats};
use crate::ide::rank::Query;
use crate::ide::search::{Filters, Hit, search};
use crate::syntax::escape::controls;
use crate::syntax::text::counted;
use crate::workspace::Tree;

pub fn run(args: &SearchArgs) -> Exit {
    // With --like there is no query, so a lone argument is the path.
    let path = args.path.clone().or(args.query.as_ref().filter(|_| args.like.is_some()).map(PathBuf::from));
    let paths: Vec<PathBuf> =
        [path.clone().unwrap_or(".".into())].into_iter().chain(args.like.clone()).collect();
    let sight = Sight::of(Reach { paths: &paths, home: args.home, root: None })?;
    let model = sight.paths.get(1).filter(|_| args.like.is_some());
    let query = match model
        .map(|path| {
            sight
                .workspace
                .find(path)
                .ok_or_else(|| Failure::Wrong(format!("{} is not a note", sight.name(path))))
        })
        .transpose()?
    {
        Some((tree, id)) if tree.card(id).is_private => {
            return Err(Failure::Refused("that note is private, so its words are never matched".into()));
        }
        Some((tree, id)) => Query::like(tree, tree.note(id), true),
        None => Query::new(args.query.as_deref().unwrap_or_default()),
    };
    let filters = Filters {
        note_type: args.note_type.clone(),
        kind: args.kind.clone(),
        scope: args.scope.clone(),
        category: args.category.clone(),
        tag: args.tag.clone(),
        since: args.since,
        before: args.before,
        all: args.all,
        under: sight.paths.first().filter(|_| path.is_some() && !args.home).cloned(),
        except: model.cloned(),
    };
    let trees: Vec<&Tree> = sight.selected().into_iter().map(|(tree, _)| tree).collect();
    let has_no_words = query.is_empty()
        && (model.is_some() || args.query.as_ref().is_some_and(|text| !text.trim().is_empty()));
    let limit = if has_no_words { 0 } else { args.limit.unwrap_or(if query.is_empty() { 50 } else { 10 }) };
    sight.warn_of_unread();
    let hits = search(&trees, &query, &filters, limit);
    match args.format {
        PlainFormat::Json => print(&formats::pretty(
            &json!({"version": 1, "hits": hits.iter().map(|hit| as_json(&sight, hit)).collect::<Vec<_>>()}),
        )),
        PlainFormat::Text if trees.is_empty() => say(&sight.nothing_found()),
        PlainFormat::Text if args.limit == Some(0) => say("Nothing is listed, as --limit is 0."),
        PlainFormat::Text if hits.is_empty() => say("Nothing matches."),
        PlainFormat::Text => print(&hits.iter().map(|hit| as_text(&sight, hit)).collect::<String>()),
    }
}

fn as_json(sight: &Sight, hit: &Hit) -> serde_json::Value {
    json!({
        "path": sight.name(&hit.path),
        "line": hit.line,
        "date": hit.date.map(|date| date.to_string()),
        "status": hit.status,
        "description": hit.description,
        "matched": hit.matched,
        "bytes": hit.bytes,
        "score": (f64::from(hit.score) * 100.0).round() / 100.0,
    })
}

fn as_text(sight: &Sight, hit: &Hit) -> String {
    const MOST_WORDS: usize = 6;
    let date = hit.date.map(|date| format!("{date}, ")).unwrap_or_default();
    let words = if hit.matched.is_empty() {
        String::new()
    } else {
        format!("; matches {}", crate::syntax::text::name_some(&hit.matched, MOST_WORDS))
    };
    let head = format!(
        "{}:{}  ({date}{}, {}{words})",
        sight.name(&hit.path),
        hit.line,
        hit.status,
        counted(hit.bytes, "byte")
    );
    format!("{}\n  {}\n", controls(&head), controls(&hit.description))
}
