# No file names are passed: a named file counts as memory, and an edit to one note can fault another.
# It always runs, since deleting a note breaks links too. The names of the stages came with pre-commit 3.2.
- id: memls
  name: memls
  description: Check the Markdown in which coding agents keep their memory
  entry: memls check
  language: rust
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
  always_run: true
  pass_filenames: false
- id: memls-installed
  name: memls
  description: The same check, with the memls that is on PATH instead of one built from source
  entry: memls check
  language: system
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
  always_run: true
  pass_filenames: false
