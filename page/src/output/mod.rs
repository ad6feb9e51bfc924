//! What a page gives out beside its snapshot: screenshots, PDFs, and the properties of elements.

pub(crate) mod element;
pub(crate) mod pdf;
mod ref_labels;
pub(crate) mod screenshot;
