//! Text on a grid: wrapping, scrolling and editing, with no terminal in sight.

mod buffer;
mod styled;
mod viewport;
mod wrap;

pub use buffer::Buffer;
pub use styled::Styled;
pub use viewport::{Page, Viewport};
pub use wrap::{Column, Row, cells, width_of};
