//! Answers the requests about a document, such as completion, rename and outline. Each converts its parameters,
//! calls `ide` or `ops`, and converts the result back. `None` usually means that the document is not a note.

use std::time::Duration;

use super::capabilities::SHOW_CONTEXT;
use super::convert::Positions;
use super::error::LspError;
use super::session::Session;
use crate::host::is_memory_or_rule_name;
use crate::ide::completion::{self, Item, ItemKind};
use crate::ide::hints::{Topic, hints};
use crate::ide::navigation::{self, Definition, FileSpan};
use crate::ide::outline;
use crate::note::Note;
use crate::ops::Planned;
use crate::ops::notes::move_note;
use crate::syntax::document::SyntaxTree;
use crate::syntax::paths::name_of;
use crate::syntax::{Slice, Span, escape};
use crate::workspace::{NoteId, Tree, mask_in_tree};
use tower_lsp_server::ls_types::*;

/// How long a request waits for tree-sitter before it does without a syntax tree, and uses only the `Note`.
const PARSE_TIMEOUT: Duration = Duration::from_millis(250);
/// How long completion waits for tree-sitter. It is short, as completion runs on a keystroke.
const PARSE_TIMEOUT_WHILE_TYPING: Duration = Duration::from_millis(5);
/// Selection ranges are nested JSON objects, and parsers limit the depth of those.
const MAX_SELECTION_DEPTH: usize = 64;

impl Session {
    /// Returns the note that a position is in, with its tree and the byte offset.
    pub fn cursor_at(&self, cursor: &TextDocumentPositionParams) -> Option<(&Tree, NoteId, usize)> {
        let (tree, id) = self.note_at(&cursor.text_document.uri)?;
        Some((tree, id, self.offset(tree.note(id), cursor.position)))
    }

    /// Runs `ask` on a note, with its syntax tree if it is open and parses in time.
    fn with_syntax_tree<T>(
        &mut self,
        uri: &Uri,
        parse_timeout: Duration,
        ask: impl FnOnce(&Tree, &Note, Option<&SyntaxTree>) -> T,
    ) -> Option<T> {
        let path = self.path_of(uri.as_str())?;
        let (tree, note) = self.live.workspace.find(&path).map(|(tree, id)| (tree, tree.note(id)))?;
        // A file that memls did not read, such as one that is too large, is not parsed either.
        let open = self.documents.get_mut(&path).filter(|_| note.read_error.is_none());
        let syntax = open.and_then(|open| open.document.syntax(&open.text, parse_timeout));
        Some(ask(tree, note, syntax.as_ref()))
    }

    /// Returns what can be typed at the cursor. Nothing is offered inside code in the body.
    pub fn completion(&mut self, cursor: &TextDocumentPositionParams) -> Option<CompletionResponse> {
        let (tree, id, offset) = self.cursor_at(cursor)?;
        let found = completion::complete(&self.live.workspace, tree, tree.note(id), offset);
        let note = tree.note(id);
        let range = self.positions_in(note).range(found.span);
        let typed = note.text.before(offset).after(found.span.start());
        let ranked = found.items.iter().enumerate();
        let items: Vec<_> =
            ranked.map(|(rank, item)| self.completion_item(item, rank, range, typed)).collect();
        let in_code = |_: &Tree, note: &Note, syntax: Option<&SyntaxTree>| {
            offset >= note.body_start()
                && syntax.map_or_else(
                    || note.markdown.in_fence(&note.text, offset),
                    |parsed| parsed.in_code(offset),
                )
        };
        if items.is_empty()
            || self.with_syntax_tree(&cursor.text_document.uri, PARSE_TIMEOUT_WHILE_TYPING, in_code)?
        {
            return None;
        }
        Some(CompletionResponse::List(CompletionList { is_incomplete: found.is_incomplete, items }))
    }

    /// Converts the item that is `rank`th in order. It replaces `range`, of which the user has `typed` the start.
    fn completion_item(&self, item: &Item, rank: usize, range: Range, typed: &str) -> CompletionItem {
        // In a snippet, `$0` is where the cursor ends up, and `\`, `$` and `}` must be escaped.
        let literal = |text: &str| text.replace('\\', "\\\\").replace('$', "\\$").replace('}', "\\}");
        let is_snippet = self.features.snippets && (item.cursor.is_some() || item.kind == ItemKind::Template);
        let at = item.cursor.unwrap_or(item.text.len());
        let snippet = || format!("{}$0{}", literal(item.text.before(at)), literal(item.text.after(at)));
        let new_text = if is_snippet { snippet() } else { item.text.clone() };
        CompletionItem {
            label: escape::controls(&item.label).into_owned(),
            detail: Some(escape::controls(&item.detail).into_owned()),
            kind: Some(match item.kind {
                ItemKind::Key => CompletionItemKind::PROPERTY,
                ItemKind::Value => CompletionItemKind::ENUM_MEMBER,
                ItemKind::Tag => CompletionItemKind::CONSTANT,
                ItemKind::Note | ItemKind::File => CompletionItemKind::FILE,
                ItemKind::Folder => CompletionItemKind::FOLDER,
                ItemKind::Template => CompletionItemKind::SNIPPET,
            }),
            // Clients sort by this as text, so the rank is padded with zeros.
            sort_text: Some(format!("{rank:03}")),
            // Clients drop an item that does not start with what was typed. But `size` should find `pool-size`, so
            // such an item is given a filter text that starts with `size`.
            filter_text: (!item.label.starts_with(typed)).then(|| {
                format!("{typed}{}", item.label.split_once(typed).map_or(&*item.label, |(_, rest)| rest))
            }),
            tags: (item.is_superseded && self.features.deprecated_items)
                .then(|| vec![CompletionItemTag::DEPRECATED]),
            insert_text_format: is_snippet.then_some(InsertTextFormat::SNIPPET),
            // `AS_IS` keeps the editor from indenting the further lines.
            insert_text_mode: item.text.contains('\n').then_some(InsertTextMode::AS_IS),
            text_edit: Some(TextEdit::new(range, new_text).into()),
            ..Default::default()
        }
    }

    pub fn definition(&self, cursor: &TextDocumentPositionParams) -> Option<GotoDefinitionResponse> {
        let (tree, id, offset) = self.cursor_at(cursor)?;
        let locations = match navigation::definition(&self.live.workspace, tree, tree.note(id), offset) {
            Definition::Places(places) => self.locations(&places),
            Definition::Line(path, line) => {
                let start = Position::new(line, 0);
                vec![Location::new(self.uri_of(&path)?, Range::new(start, start))]
            }
        };
        (!locations.is_empty()).then(|| locations.into())
    }

    /// Follows a link before the tree is loaded, as most links need only the file that they name. `None` if the
    /// cursor is on no link, or the link needs the whole tree.
    pub fn early_definition(&self, cursor: &TextDocumentPositionParams) -> Option<GotoDefinitionResponse> {
        // An early tree holds only this open document, and stands in while the workspace is being read.
        let (tree, id) = self.live.early_tree(&self.path_of(cursor.text_document.uri.as_str())?)?;
        let note = tree.note(id);
        let link = note.link_at(self.offset(note, cursor.position))?;
        Some(self.locations(&[navigation::target_without_tree(&tree, note, link)?]).into())
    }

    pub fn references(&self, params: &ReferenceParams) -> Option<Vec<Location>> {
        let (tree, id, offset) = self.cursor_at(&params.text_document_position)?;
        let with_declaration = params.context.include_declaration;
        let places = navigation::references(&self.live.workspace, tree, id, offset, with_declaration);
        Some(self.locations(&places))
    }

    pub fn document_links(&self, uri: &Uri) -> Option<Vec<DocumentLink>> {
        let (tree, id) = self.note_at(uri)?;
        let note = tree.note(id);
        let positions = self.positions_in(tree.note(id));
        // A link with no path, such as `#heading`, leads to no other file.
        let links = note.links.iter().filter(|link| !link.path.is_empty()).filter_map(|link| {
            let target = self.uri_of(&navigation::file_of(tree, note, link)?);
            Some(DocumentLink { range: positions.range(link.path), target, tooltip: None, data: None })
        });
        Some(links.collect())
    }

    pub fn prepare_rename(&self, cursor: &TextDocumentPositionParams) -> Option<PrepareRenameResponse> {
        let (tree, id, offset) = self.cursor_at(cursor)?;
        let (span, placeholder) = navigation::prepare_rename(tree, id, offset)?;
        let range = self.positions_in(tree.note(id)).range(span);
        Some(PrepareRenameResponse::RangeWithPlaceholder { range, placeholder: placeholder.to_string() })
    }

    /// Renames what the cursor is on, and returns the edit for the editor to apply.
    pub fn rename(&mut self, params: &RenameParams) -> Result<Option<WorkspaceEdit>, LspError> {
        let planned = self.preview(|session| {
            let Some((tree, id, offset)) = session.cursor_at(&params.text_document_position) else {
                return Ok(Planned::default());
            };
            let scope = session.live.scope(Some(&tree.note(id).path));
            Ok(move_note::rename_at(&scope, tree, id, offset, &params.new_name)?)
        })?;
        let edit = self.workspace_edit(&planned.change)?;
        self.show_outcome(planned);
        // Outside a note the answer is `None`, and not an empty edit.
        Ok(self.cursor_at(&params.text_document_position).map(|_| edit))
    }

    /// Whether any of the files may be a note, or a folder with notes in it.
    pub fn may_move_notes(&self, files: &[FileRename]) -> bool {
        let mut paths = files.iter().filter_map(|file| self.path_of(&file.old_uri));
        paths
            .any(|path| is_memory_or_rule_name(name_of(&path)) || self.live.workspace.disk().is_folder(&path))
    }

    /// Returns the edits that keep references right when the editor moves these files. The editor does the moving.
    pub fn will_rename(&mut self, files: &[FileRename]) -> Result<Option<WorkspaceEdit>, LspError> {
        let paths = |file: &FileRename| Some((self.path_of(&file.old_uri)?, self.path_of(&file.new_uri)?));
        let moves: Vec<_> = files.iter().filter_map(paths).collect();
        // A scope for no particular path has every tree.
        let plan = |session: &Self| move_note::follow_moves(&session.live.scope(None), &moves);
        // This plans again if a file that the change edits has changed on disk. The closure picks the changes out of
        // the plan's result, which here is a single change.
        let change = self.plan_on_current_files(plan, |change| vec![change]);
        if change.is_empty() { Ok(None) } else { self.workspace_edit(&change).map(Some) }
    }

    /// Returns the document's symbols: nested, or as a flat list for a client that takes no other.
    #[allow(deprecated, reason = "the types still have the field")]
    pub fn outline(&mut self, uri: &Uri) -> Option<DocumentSymbolResponse> {
        fn nested(symbol: outline::Symbol, positions: &Positions) -> DocumentSymbol {
            let range = positions.range(symbol.extent);
            let selection_range = positions.range(symbol.title);
            let children = Some(symbol.children.into_iter().map(|child| nested(child, positions)).collect());
            DocumentSymbol {
                name: escape::controls(&symbol.name).into_owned(),
                detail: None,
                // LSP has no kind for a heading.
                kind: SymbolKind::STRING,
                tags: None,
                deprecated: None,
                range,
                selection_range,
                children,
            }
        }
        fn flat(symbol: DocumentSymbol, container: Option<String>, uri: &Uri) -> Vec<SymbolInformation> {
            let location = Location::new(uri.clone(), symbol.range);
            let parent = symbol_information(symbol.name.clone(), symbol.kind, location, container);
            let children = symbol.children.into_iter().flatten();
            let below = children.flat_map(|child| flat(child, Some(symbol.name.clone()), uri));
            std::iter::once(parent).chain(below).collect()
        }
        let symbols = self.with_syntax_tree(uri, PARSE_TIMEOUT, |tree, note, syntax| {
            outline::outline(note, &mask_in_tree(tree, note), syntax)
        })?;
        let positions = self.note_at(uri).map(|(tree, id)| self.positions_in(tree.note(id)))?;
        let symbols = symbols.into_iter().map(|symbol| nested(symbol, &positions));
        Some(if self.features.nested_symbols {
            DocumentSymbolResponse::Nested(symbols.collect())
        } else {
            DocumentSymbolResponse::Flat(symbols.flat_map(|symbol| flat(symbol, None, uri)).collect())
        })
    }

    /// Returns a workspace symbol for each note that matches. The description goes where editors show a symbol's
    /// container.
    pub fn notes_matching(&self, query: &str) -> Vec<SymbolInformation> {
        let symbols = outline::notes_matching(&self.live.workspace, query).into_iter().filter_map(|note| {
            let location =
                self.locations(&[FileSpan { path: note.path.clone(), span: note.headline() }]).pop()?;
            let [title, description] =
                [&note.card.title, &note.card.description].map(|text| text.escaped().to_string());
            let container = (!description.is_empty()).then_some(description);
            Some(symbol_information(title, SymbolKind::FILE, location, container))
        });
        symbols.collect()
    }

    /// Returns a workspace symbol for each heading that matches, with its note as the container.
    pub fn headings_matching(&self, query: &str) -> Vec<SymbolInformation> {
        let symbols =
            outline::headings_matching(&self.live.workspace, query).into_iter().filter_map(|found| {
                let location =
                    self.locations(&[FileSpan { path: found.note.path.clone(), span: found.span }]).pop()?;
                let [title, container] =
                    [&found.title, &found.note.card.title].map(|text| text.escaped().to_string());
                Some(symbol_information(title, SymbolKind::STRING, location, Some(container)))
            });
        symbols.collect()
    }

    pub fn folds(&mut self, uri: &Uri) -> Option<Vec<FoldingRange>> {
        let spans =
            self.with_syntax_tree(uri, PARSE_TIMEOUT, |_, note, syntax| outline::folds(note, syntax))?;
        let positions = self.note_at(uri).map(|(tree, id)| self.positions_in(tree.note(id)))?;
        let fold = |span: Span| FoldingRange {
            start_line: positions.at(span.start()).line,
            end_line: positions.at(span.end()).line,
            ..Default::default()
        };
        Some(spans.into_iter().map(fold).collect())
    }

    /// Returns, for each position, the ever wider ranges that "expand selection" steps through.
    pub fn selections(&mut self, params: &SelectionRangeParams) -> Option<Vec<SelectionRange>> {
        let uri = &params.text_document.uri;
        let note = self.note_at(uri).map(|(tree, id)| tree.note(id))?;
        let offsets: Vec<usize> = params.positions.iter().map(|at| self.offset(note, *at)).collect();
        let steps: Vec<Vec<Span>> = self.with_syntax_tree(uri, PARSE_TIMEOUT, |_, note, syntax| {
            offsets.iter().map(|&at| outline::selections(note, syntax, at)).collect()
        })?;
        let positions = self.note_at(uri).map(|(tree, id)| self.positions_in(tree.note(id)))?;
        let chain = |steps: Vec<Span>| {
            steps.into_iter().take(MAX_SELECTION_DEPTH).rev().fold(None, |parent, span| {
                Some(SelectionRange { range: positions.range(span), parent: parent.map(Box::new) })
            })
        };
        steps.into_iter().map(chain).collect()
    }

    /// Returns the hints within the range. If the client shows code lenses, the hint about the links to this note (its
    /// backlinks) is left to `code_lenses`, so that it never shows twice.
    pub fn inlay_hints(&self, params: &InlayHintParams) -> Option<Vec<InlayHint>> {
        let (tree, id) = self.note_at(&params.text_document.uri)?;
        let positions = self.positions_in(tree.note(id));
        let mut shown = hints(tree, id);
        let lines = params.range.start.line..=params.range.end.line;
        shown.retain(|hint| lines.contains(&positions.at(hint.offset).line));
        shown.retain(|hint| hint.topic != Topic::Backlinks || !self.features.code_lens);
        let converted = shown.into_iter().map(|hint| InlayHint {
            position: positions.at(hint.offset),
            label: hint.label.to_string().into(),
            padding_left: Some(true),
            kind: None,
            text_edits: None,
            tooltip: None,
            padding_right: None,
            data: None,
        });
        Some(converted.collect())
    }

    /// Shows two of the hints as lenses: a note's backlinks, and how much of the agent's limit the index takes.
    pub fn code_lenses(&self, uri: &Uri) -> Option<Vec<CodeLens>> {
        let (tree, id) = self.note_at(uri)?;
        let positions = self.positions_in(tree.note(id));
        let lenses = hints(tree, id).into_iter().filter_map(|hint| {
            let command = match hint.topic {
                // With an empty command, a lens is only a label.
                Topic::Backlinks => Command::new(hint.label.to_string(), String::new(), None),
                Topic::IndexShare => {
                    // The hint's label has the share before a colon and the details after it. The lens keeps only
                    // the share.
                    let title = format!("{}: show what the agent loads", hint.label.split(':').next()?);
                    Command::new(title, SHOW_CONTEXT.into(), Some(vec![uri.as_str().into()]))
                }
                Topic::Size | Topic::IndexCut | Topic::Trigger => return None,
            };
            let start = Position::new(positions.at(hint.offset).line, 0);
            Some(CodeLens { range: Range::new(start, start), command: Some(command), data: None })
        });
        Some(lenses.collect())
    }
}

#[allow(deprecated, reason = "the type still has the field")]
pub fn symbol_information(
    name: String,
    kind: SymbolKind,
    location: Location,
    parent: Option<String>,
) -> SymbolInformation {
    SymbolInformation { name, kind, tags: None, deprecated: None, location, container_name: parent }
}
