//! `index.html`: the teacher's view of the class. The summaries are plain HTML; a script draws the grid.

mod data;
mod page;
mod statistics;

pub use page::write_page;
