/// One input of a check, and its codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct TestCase {
    /// The bits of an `f32`.
    pub input: u32,
    /// The golden table's code.
    pub expected: u32,
    /// The other encoder's.
    pub actual: u32,
}

impl TestCase {
    pub(crate) fn is_wrong(&self) -> bool {
        self.actual != self.expected
    }
}
