//! A secret in a file's name.

use crate::project::{Project, note};

#[test]
fn a_projects_own_pattern_masks_a_name_in_every_output() {
    let key = "tile_90417365";
    let path = format!("memory/{key}.md");
    let project = Project::new(&[
        ("memls.toml", "[secrets]\npatterns = [{ name = 'tile-key', regex = 'tile_[0-9]{8}' }]\n"),
        ("memory/MEMORY.md", "- [A](a.md)\n"),
        ("memory/a.md", &note("a", "")),
        (&path, "---\ndescription: Tiles: cached\n---\nTiles last a day. See [this](gone.md).\n"),
    ]);
    for arguments in [
        &["check"][..],
        &["check", "--format", "json"],
        &["check", "--format", "sarif"],
        &["review"],
        &["review", "--format", "json"],
        &["search", "tiles"],
        &["move", "memory/a.md", &path],
        &["move", &path, "memory/b.md", "--dry-run"],
        &["move", &path, "memory/b.md"],
    ] {
        project.run(arguments).says("REDACTED").hides(key);
    }
}
