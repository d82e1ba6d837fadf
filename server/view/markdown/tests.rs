//! What the renderer makes of each kind of text. `tests/view/reading.test.mjs` tests how it looks.

use super::*;

fn rendered(text: &'static str) -> String {
    let notes = [("b.md", "memory/b c.md"), ("b", "memory/b c.md")].into();
    Renderer { links: Links { root: "", notes }, ..Renderer::default() }.render(&text.into()).0
}

#[test]
fn html_images_and_script_links_stay_text() {
    let markup = rendered(
        "<script>go()</script>\n\n<img src=x onerror=go()> [a](JavaScript:go()) [b](data:text/html,x) \
         ![c](https://example.com/c.png) <javascript:go()> [d](//example.com) [e](/undo)",
    );
    for banned in ["<script", "<img", "href", "src=\""] {
        assert!(!markup.contains(banned), "{banned} in {markup}");
    }
    for shown in ["&lt;script&gt;go()", "[image: c]", "&lt;javascript:go()&gt;"] {
        assert!(markup.contains(shown), "{markup}");
    }
}

#[test]
fn a_link_leads_to_its_note_and_heading() {
    assert_eq!(
        rendered("# Top `x`\n[a](b.md#Some-Part) [[b]] [c](#top-x)"),
        "<h2 id=\"at-top-x\">Top <code>x</code></h2>\n<p><a href=\"/note/memory/b%20c.md#at-some-part\">a</a> \
         <a href=\"/note/memory/b%20c.md\">b</a> <a href=\"#at-top-x\">c</a></p>\n"
    );
}

#[test]
fn a_bare_link_ends_before_the_punctuation_of_its_sentence() {
    for (text, address) in [
        ("(See https://example.com/a_b?c=1&d).", "https://example.com/a_b?c=1&amp;d"),
        ("(https://example.com/Rust_(language))", "https://example.com/Rust_(language)"),
        ("见https://example.com/a。然后", "https://example.com/a"),
        ("At www.example.com, too", "https://www.example.com"),
        ("Read mem:b.", "/note/memory/b%20c.md"),
        ("@b.md", "/note/memory/b%20c.md"),
    ] {
        let markup = rendered(text);
        assert!(markup.contains(&format!("<a href=\"{address}\">")), "{markup}");
    }
}

#[test]
fn code_a_masked_address_and_an_unknown_name_get_no_link() {
    for text in [
        "`https://example.com`",
        "```\nhttps://example.com\n```",
        "https://ada:********@example.com",
        "Ask @ada or ada@b about mem:c",
    ] {
        assert!(!rendered(text).contains("href"), "{text}");
    }
}

#[test]
fn paths_addresses_drawings_and_overfull_rows_keep_all_their_characters() {
    for (text, expected) in [
        (
            "See src/__init__.py, __tests__/a and src/*/test/*.py",
            "src/__init__.py, __tests__/a and src/*/test/*.py",
        ),
        (
            "**yes**/**no**, **src/** and _so_.",
            "<strong>yes</strong>/<strong>no</strong>, <strong>src/</strong> and <em>so</em>.",
        ),
        ("https://example.com/__init__.py", ">https://example.com/__init__.py</a>"),
        ("https://example.com/?a[]=1 and", ">https://example.com/?a[]=1</a>"),
        ("src/\n├── api\n└── web", "src/<br>├── api<br>└── web"),
        ("| A | B |\n|-|-|\n| Count | `log | wc` not on CI |", "`log | wc` not on CI</div>"),
        ("| A | B |\n|-|-|\n| Count |\n| Two | cells |", "cells</div>"),
    ] {
        assert!(rendered(text).contains(expected), "{}", rendered(text));
    }
}

#[test]
fn no_two_headings_share_an_id() {
    let markup = rendered("## Step\n## Step 1\n## Step\n## 🚀 Step\n");
    let ids: Vec<&str> = markup.split('"').skip(1).step_by(2).collect();
    assert_eq!(ids, ["at-step", "at-step-1", "at-step-2", "at-step-3"]);
}

#[test]
fn a_labelled_line_stands_alone_and_wrapped_prose_runs_on() {
    assert_eq!(
        rendered("It is\n**very** so.\n**Why:** a\r\nStatus: b"),
        "<p>It is\n<strong>very</strong> so.<br><strong>Why:</strong> a<br>Status: b</p>\n"
    );
}

#[test]
fn a_remark_follows_the_block_or_item_of_its_line() {
    let findings = [(0, "A"), (3, "B"), (9, "C")].map(|(line, text)| (line, Markup(text.into()))).into();
    let markup = Renderer { findings, ..Renderer::default() }.render(&"one\ntwo\n\n- x\n- y\n".into()).0;
    assert_eq!(markup.replace('\n', ""), "<p>onetwo</p>A<ul><li>xB</li><li>y</li></ul>C");
}

#[test]
fn code_that_was_cut_shows_no_backtick() {
    for (text, expected) in [
        ("Use `a`, then `npm te…", "Use <code>a</code>, then <code>npm te…</code>"),
        ("…pm test` and `a`…", "<code>…pm test</code> and <code>a</code>…"),
        ("…then `npm te…", "…then <code>npm te…</code>"),
        ("A stray ` stays", "A stray ` stays"),
    ] {
        assert_eq!(with_code(text).0, expected);
    }
    assert_eq!(excerpt(&"Run `npm te…\nNext".into()).0, "<p>Run <code>npm te…</code>\nNext</p>\n");
}
