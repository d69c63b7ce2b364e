//! A needle in the crate's doc.
use std::fmt::{self, needle};

/// The most.
pub const LIMIT: usize = 10;
static mut COUNT: u32 = 0;
pub(crate) type Pair<T> = (T, T);

/// A cart.
#[derive(Debug)]
#[repr(C)]
pub struct Cart<T> {
    /// Its lines.
    pub lines: Vec<T>,
    #[doc(hidden)]
    r#type: u8,
}

struct Id(pub u32);

pub enum Shape {
    Dot,
    Line(u32),
    Box { width: u32 },
}

pub trait Priced: Clone + 'static {
    type Unit;
    fn price(&self, count: u32) -> Self::Unit;
}

impl<T> Cart<T> {
    pub async fn add(
        &mut self,
        line: T, // needle
    ) -> bool {
        const LOCAL: u8 = 1;
        fn helper() {}
        let plain = "{needle}";
        println!("{needle:?}");
        println!("needle {{needle}}");
        true
    }

    fn pinned(self: Box<Self>) {}
}

impl<'a, T> fmt::Display for &'a shop::Cart<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        needle(r#"needle"#)
    }
}

#[macro_export]
macro_rules! twice {
    ($it:expr) => {
        needle($it)
    };
}

mod inner {
    extern "C" {
        pub(super) fn abs(value: i32) -> i32;
    }
}
