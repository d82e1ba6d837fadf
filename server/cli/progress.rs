pub struct Bar;
impl Bar {
    pub fn new() -> () {}
}
