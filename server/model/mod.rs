use std::path::Path;
pub struct ModelFiles;
pub struct Model;
#[derive(Debug, thiserror::Error)]
#[error("x")]
pub struct ModelError;
impl ModelFiles {
    pub fn find(_: &crate::host::Environment, _: Option<&str>, _: &Path) -> Option<Self> {
        None
    }
    pub fn id(&self) -> u64 {
        1
    }
    pub fn load(&self) -> Result<Model, ModelError> {
        Ok(Model)
    }
}
impl Model {
    pub fn embed_query(&self, _: &str) -> Result<Vec<f32>, ModelError> {
        Err(ModelError)
    }
    pub fn embed_passages(&self, _: &[&str]) -> Result<Vec<Vec<f32>>, ModelError> {
        Err(ModelError)
    }
}
