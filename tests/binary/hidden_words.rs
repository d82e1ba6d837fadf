//! What looks like a sample or a mere name may still be a secret.

use crate::project::{Project, note, token};

#[test]
fn a_real_password_near_a_made_up_address_is_an_error() {
    let password = ["xK9v", "Qm2Lr7", "Tz4w"].concat();
    let text = format!("- Bounces go to noreply@example.com\n- Production password: {password}\n");
    Project::new(&[("memory/a.md", &text)]).run(&["check"]).exits(1).says("error[secret]").hides(&password);
}

#[test]
fn a_password_in_another_script_is_masked_but_the_word_for_one_is_not() {
    let password = ["ёжик", "втумане"].concat();
    let project = Project::new(&[(
        "memory/a.md",
        &format!("Shop: postgres://иван:{password}@db.acme.internal/shop\n"),
    )]);
    project.run(&["search", "shop"]).says("memory/a.md").hides(&password);
    project.write("memory/a.md", "Shop: postgres://имя:пароль@db.acme.internal/shop\n");
    project.run(&["check"]).exits(0);
}

#[test]
fn a_folder_whose_name_git_must_not_see_cannot_be_dismissed() {
    let project = Project::new(&[(".gitignore", "memory/clients/\n"), ("memory/MEMORY.md", "# Memory\n")]);
    for folder in ["memory/clients/takeover".to_owned(), format!("memory/{}", token())] {
        project.write(format!("{folder}/a.md"), note("a", ""));
        project.run(&["review", "--dismiss-folder", &folder]).exits(2).says("would publish");
    }
    assert!(!project.root.join(".memls-dismissed").exists());
}
