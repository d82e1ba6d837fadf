pub trait Progress: Sync {
    fn report(&self, task: &'static str, done: u64, total: u64);
}
impl Progress for () {
    fn report(&self, _: &'static str, _: u64, _: u64) {}
}
