//! Tests the sentence model: its tokens, its vectors, and the files that it is read from.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::tokenizer::Tokenizer;
use super::*;
use crate::host::Environment;

/// Returns a folder with a small made-up model in it.
fn tiny() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    tiny_model::write(folder.path());
    folder
}

fn load(folder: &Path) -> Result<Model, ModelError> {
    ModelFiles::find(&Environment::default(), Some("."), folder).unwrap().load()
}

fn cosine(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn a_vector_has_length_one_and_does_not_depend_on_its_batch() {
    let folder = tiny();
    let model = load(folder.path()).unwrap();
    let long = "pool ".repeat(10_000);
    let texts = ["", "Never raise the pool", "数据库\0😀", &long, "tiles cached"].repeat(8);
    let vectors = model.embed_passages(&texts).unwrap();
    assert_eq!(vectors.len(), texts.len());
    for (text, vector) in texts.iter().zip(&vectors) {
        assert_eq!(vector.len(), tiny_model::WIDTH);
        assert!((cosine(vector, vector) - 1.0).abs() < 1e-4);
        assert_eq!(*vector, model.embed_query(text).unwrap());
    }
    let query = model.embed_query("raise the pool").unwrap();
    assert!(cosine(&query, &vectors[1]) > cosine(&query, &vectors[4]) + 0.2);
}

fn tokenizer(file: &serde_json::Value) -> Tokenizer {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("tokenizer.json"), file.to_string()).unwrap();
    Tokenizer::read(folder.path()).unwrap()
}

#[test]
fn word_piece_takes_the_longest_pieces() {
    let vocab =
        json!({"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "cafe": 3, "ca": 4, "##s": 5, "\"": 6, "池": 7, "#": 8});
    let tokenizer = tokenizer(&json!({"normalizer": {"type": "BertNormalizer"}, "model": {"vocab": vocab}}));
    // The expected numbers are those of `vocab`, between `[CLS]` and `[SEP]`. 99 is a limit that is not reached.
    assert_eq!(tokenizer.encode("ca ", "\"CAFÉs\" cax池池#", 99), [1, 4, 6, 3, 5, 6, 0, 7, 7, 8, 2]);
    assert_eq!(tokenizer.encode("", "ca ca ca ca", 4), [1, 4, 4, 2]);
}

#[test]
fn unigram_takes_the_likeliest_split() {
    let vocab =
        json!([["<s>", 0], ["</s>", 0], ["<unk>", 0], ["▁ab", -1], ["▁a", -2], ["bc", -2], ["c", -9]]);
    let tokenizer = tokenizer(&json!({"model": {"type": "Unigram", "vocab": vocab}}));
    // A token is its place in `vocab`. `▁a` and `bc` score -4, which beats the -10 of `▁ab` and `c`.
    assert_eq!(tokenizer.encode("", "abc ａｂ😀😀", 99), [0, 4, 5, 3, 2, 1]);
}

#[test]
fn a_model_that_is_damaged_or_of_another_kind_is_an_error() {
    let failure = |name: &str, bytes: &[u8]| {
        let folder = tiny();
        fs::create_dir(folder.path().join("1_Pooling")).unwrap();
        fs::write(folder.path().join(name), bytes).unwrap();
        load(folder.path()).and_then(|model| model.embed_query("pool")).unwrap_err().to_string()
    };
    for (name, bytes) in tiny_model::files() {
        assert!(failure(name, &bytes[..bytes.len() - 1]).contains("is damaged"));
        assert!(failure(name, b"not what it was").contains("is damaged"));
    }
    assert!(failure("config.json", br#"{"model_type": "mpnet"}"#).contains("model_type is \"mpnet\""));
    assert!(failure("modules.json", br#"[{"type": "models.Dense"}]"#).contains("a Dense module"));
    assert!(failure("1_Pooling/config.json", br#"{"pooling_mode_max_tokens": true}"#).contains("max_tokens"));
    assert!(
        failure("1_Pooling/config.json", br#"{"pooling_mode": ["mean", "max"]}"#).contains("mean and max")
    );
}

/// Loads the made-up model with some more files of settings.
fn tiny_with(files: &[(&str, serde_json::Value)]) -> (tempfile::TempDir, Model) {
    let folder = tiny();
    fs::create_dir(folder.path().join("1_Pooling")).unwrap();
    for (name, settings) in files {
        fs::write(folder.path().join(name), settings.to_string()).unwrap();
    }
    let model = load(folder.path()).unwrap();
    (folder, model)
}

#[test]
fn the_length_comes_from_the_tokenizer_if_the_model_gives_none() {
    let max_tokens = |files: &[_]| tiny_with(files).1.config.max_tokens;
    let of_tokenizer = ("tokenizer_config.json", json!({"model_max_length": 20}));
    let of_model = ("sentence_bert_config.json", json!({"max_seq_length": 30}));
    assert_eq!(max_tokens(&[of_model, of_tokenizer.clone()]), 30);
    assert_eq!(max_tokens(&[of_tokenizer]), 20);
    assert_eq!(max_tokens(&[("tokenizer_config.json", json!({"model_max_length": 1e30}))]), 64);
}

#[test]
fn a_passage_takes_the_first_prompt_that_has_a_text() {
    for (prompts, expected) in [
        (json!({"passage": "p ", "document": "d ", "corpus": "c "}), "d "),
        (json!({"passage": "p ", "document": "", "corpus": "c "}), "p "),
        (json!({"corpus": "c "}), "c "),
    ] {
        let (_folder, model) =
            tiny_with(&[("config_sentence_transformers.json", json!({"prompts": prompts}))]);
        assert_eq!(model.config.passage_prefix, expected);
    }
}

#[test]
fn a_prompt_is_left_out_of_the_mean_on_request() {
    let prompt = "tiles cached tiles cached tiles cached ";
    let likeness_to_prompt = |include_prompt: bool| {
        let (_folder, model) = tiny_with(&[
            ("config_sentence_transformers.json", json!({"prompts": {"query": prompt}})),
            ("1_Pooling/config.json", json!({"pooling_mode": ["mean"], "include_prompt": include_prompt})),
        ]);
        assert!(model.embed_query("").is_ok());
        cosine(&model.embed_query("raise the pool").unwrap(), &model.embed_passages(&[prompt]).unwrap()[0])
    };
    assert!(likeness_to_prompt(false) < likeness_to_prompt(true) - 0.3);
}

#[test]
fn other_pooling_gives_other_vectors_and_another_id() {
    let folder = tiny();
    let look = || {
        (
            ModelFiles::in_folder(folder.path()).unwrap().id(),
            load(folder.path()).unwrap().embed_query("pool").unwrap(),
        )
    };
    let before = look();
    assert_eq!(before, look());
    fs::create_dir(folder.path().join("1_Pooling")).unwrap();
    fs::write(folder.path().join("1_Pooling/config.json"), r#"{"pooling_mode_cls_token": true}"#).unwrap();
    let after = look();
    assert!(before.0 != after.0 && before.1 != after.1);
}

#[test]
fn only_a_plain_name_is_one_of_the_hub() {
    let choice = |setting| ModelSource::of(&Environment::default(), Some(setting), Path::new("/project"));
    assert_eq!(choice("owner/name-1.5"), ModelSource::Hub("owner/name-1.5".into()));
    for setting in ["", "name", "../..", "a/..", "./a", "/a", "a/b/c", "a/b?c", "a/b\\..", "a--b/c"] {
        assert!(matches!(choice(setting), ModelSource::Folder(_)), "{setting}");
    }
}

/// The reference values are the first numbers of the vectors that ONNX Runtime gives in full precision.
#[test]
#[ignore = "needs all-MiniLM-L6-v2, in the folder that MEMLS_TEST_MODEL names"]
fn the_real_model_agrees_with_the_reference() {
    let model = load(&PathBuf::from(std::env::var_os("MEMLS_TEST_MODEL").unwrap())).unwrap();
    let note = "Never raise the database pool above twenty connections.";
    for (text, reference) in [
        (note, [0.0407, -0.0232, -0.0464, -0.017, -0.0804, -0.0179]),
        (
            "Café déjà-vu: parse_config() in src/Main.rs, v1.2.3!",
            [-0.0189, -0.0515, -0.0387, -0.0092, 0.0573, -0.037],
        ),
        ("数据库连接池不要超过二十个连接", [-0.0038, 0.1029, -0.0039, -0.0004, -0.0531, 0.0507]),
    ] {
        let vector = model.embed_query(text).unwrap();
        assert!(
            vector.iter().zip(reference).all(|(a, b)| (a - b).abs() < 0.01),
            "{text}: {:?}",
            &vector[..6]
        );
    }
    let notes = model.embed_passages(&[note, "Tiles are cached for a day."]).unwrap();
    let query = model.embed_query("how many simultaneous DB sessions may we open?").unwrap();
    assert!(cosine(&query, &notes[0]) > cosine(&query, &notes[1]) + 0.15);
}
