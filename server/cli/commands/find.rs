//! `memls search`, `sessions`, `view` and `projects`. Each turns its arguments into a request of `ops/`, and prints the result.

use serde_json::json;

use crate::cli::args::{PlainFormat, ProjectsArgs, SearchArgs, SessionsAction, SessionsArgs, ViewArgs};
use crate::cli::console::{CliResult, eprint_line, print, print_line, print_warnings};
use crate::cli::output::{self, formats};
use crate::cli::progress::Bar;
use crate::host::Environment;
use crate::note::{PublicText, counted, public};
use crate::ops;
use crate::ops::browse::projects;
use crate::ops::live_memory::HomeScope;
use crate::search::{Filters, Question};
use crate::view::{Options, Server};

const NO_SESSIONS: &str = "No agent has a transcript of a session in this project.";

pub fn search(environment: &Environment, args: SearchArgs) -> CliResult {
    let SearchArgs { note_type, kind, scope, category, tag, since, before, all, like, home, limit, .. } =
        args;
    // With `all`, superseded and archived notes are searched too.
    let filters = Filters { note_type, kind, scope, category, tag, since, before, all, ..Filters::default() };
    // `--like` finds notes that resemble a given note, and takes no query. The argument that clap took for the query is
    // then the path to search in.
    let path = args.path.or(args.query.as_ref().filter(|_| like.is_some()).map(Into::into));
    let words = args.query.unwrap_or_default();
    // `about` keeps only the notes that mention the given file or folder. `lexical` ranks by words, with no model.
    let question =
        Question { words, about: args.about, filters, limit, lexical: args.lexical, ..Question::default() };
    if args.sessions {
        return search_sessions(environment, &question, args.format);
    }
    let search = ops::search::Search { question, like, path, home, all_projects: args.all_projects };
    let results = search.run(environment, &Bar::new())?;
    print_warnings(&results.warnings);
    // `nothing_found` is set if there was no memory to search, and says where memls looked.
    match (args.format, results.nothing_found) {
        (PlainFormat::Json, _) => print(&PublicText::render(&results.hits, |hits| {
            formats::pretty_json(&json!({"version": 1, "hits": hits}))
        })),
        (_, Some(advice)) => print_line(advice),
        _ if limit == Some(0) => print_line("Nothing is listed, as --limit is 0."),
        _ if results.hits.is_empty() && results.lacks_model => {
            print_line("Nothing matches these words. To search by meaning too, run `memls model fetch`.")
        }
        _ if results.hits.is_empty() => print_line("Nothing matches."),
        _ => print(&PublicText::render(&*results.hits, output::hits::text)),
    }
}

fn search_sessions(environment: &Environment, question: &Question, format: PlainFormat) -> CliResult {
    let results = ops::sessions::search(environment, question, ops::sessions::Asker::Command, &Bar::new())?;
    print_warnings(&results.warnings);
    match format {
        PlainFormat::Json => print(&PublicText::render(&results.hits, |hits| {
            formats::pretty_json(&json!({"version": 1, "hits": hits}))
        })),
        _ if results.searched == 0 => print_line(NO_SESSIONS),
        _ if question.limit == Some(0) => print_line("Nothing is listed, as --limit is 0."),
        _ if results.hits.is_empty() => {
            print_line(public!("Nothing matches in {}.", counted(results.searched, "session")))
        }
        _ => print(&PublicText::render(&*results.hits, output::sessions::hits)),
    }
}

pub fn sessions(environment: &Environment, args: SessionsArgs) -> CliResult {
    if let Some(SessionsAction::Show { id }) = &args.action {
        return show_session(environment, id, args.format);
    }
    let list = ops::sessions::list(environment, args.limit, &Bar::new())?;
    print_warnings(&list.warnings);
    if args.format == PlainFormat::Json {
        return print(&PublicText::render(&list.rows, |rows| {
            formats::pretty_json(&json!({"version": 1, "sessions": rows}))
        }));
    }
    print(&PublicText::render(&*list.rows, output::sessions::list))?;
    match list.total - list.rows.len() {
        _ if list.total == 0 => print_line(NO_SESSIONS),
        0 => Ok(()),
        more => print_line(public!("{} not shown; --limit lists more.", counted(more, "earlier session"))),
    }
}

fn show_session(environment: &Environment, id: &str, format: PlainFormat) -> CliResult {
    let shown = ops::sessions::show(environment, id, &Bar::new())?;
    print_warnings(&shown.warnings);
    print(&match format {
        PlainFormat::Text => PublicText::render(&shown, output::sessions::summary),
        PlainFormat::Json => PublicText::render(&shown, |shown| {
            formats::pretty_json(&json!({"version": 1, "session": shown.session, "summary": shown.summary}))
        }),
    })
}

/// Prints the viewer's address, and serves it until Ctrl-C.
pub fn view(environment: &Environment, args: ViewArgs) -> CliResult {
    let home_scope = if args.all_projects {
        HomeScope::AllProjects
    } else if args.home {
        HomeScope::Home
    } else {
        HomeScope::Project
    };
    // Port 0 has the system choose a free one.
    let server =
        Server::bind(environment, &Options { folder: args.path, port: args.port.unwrap_or(0), home_scope })?;
    print_line(server.address())?;
    if !args.no_open && server.open_browser().is_err() {
        eprint_line("No browser could be started, so open that address yourself.");
    }
    // The address has a random path, which is all that keeps others from reading the memory.
    eprint_line("The address holds your key: keep it to yourself. Ctrl-C stops the server.");
    Ok(server.serve()?)
}

pub fn projects(environment: &Environment, args: ProjectsArgs) -> CliResult {
    let rows = projects::list(environment)?;
    match args.format {
        PlainFormat::Json => print(&PublicText::render(&rows, |rows| {
            formats::pretty_json(&json!({"version": 1, "projects": rows}))
        })),
        PlainFormat::Text if rows.is_empty() => print_line("No agent keeps memory in the home folder."),
        PlainFormat::Text => print(&PublicText::render(&*rows, output::projects::text)),
    }
}
