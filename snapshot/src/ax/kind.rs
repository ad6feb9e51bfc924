//! Chrome's roles, sorted by what a snapshot does with them.

use crate::Role;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum Kind {
    /// Chrome ignores the node itself, but not its children.
    #[default]
    Ignored,
    Root,
    Text,
    LineBreak,
    ListMarker,
    /// Formatting within a run of text.
    Inline,
    Code,
    /// A wrapper with no meaning of its own.
    Block,
    /// The options of a `<select>`.
    Popup,
    /// A native date, time or colour field, whose inner parts are noise.
    Picker,
    /// Part of a table that Chrome takes for mere layout.
    Layout(Role),
    /// An `<object>` or `<embed>`, which may hold a document.
    Embed,
    Aria(Role),
}

impl Kind {
    /// `None` stands for an inline text box, which only repeats its parent's text.
    pub(crate) fn of(role: &str) -> Option<Self> {
        Some(match role {
            "InlineTextBox" => return None,
            "StaticText" => Self::Text,
            "RootWebArea" => Self::Root,
            "LineBreak" => Self::LineBreak,
            "ListMarker" => Self::ListMarker,
            "MenuListPopup" => Self::Popup,
            "none" | "presentation" => Self::Ignored,
            "code" => Self::Code,
            "emphasis" | "strong" | "mark" | "subscript" | "superscript" | "time" | "insertion"
            | "Abbr" | "Ruby" | "RubyAnnotation" => Self::Inline,
            "generic" => Self::Block,
            "Date" | "DateTime" | "InputTime" | "ColorWell" => Self::Picker,
            "LayoutTable" => Self::Layout(Role::Table),
            "LayoutTableRow" => Self::Layout(Role::Row),
            "LayoutTableCell" => Self::Layout(Role::Cell),
            "EmbeddedObject" | "PluginObject" => Self::Embed,
            "Iframe" | "IframePresentational" => Self::Aria(Role::Iframe),
            "Canvas" => Self::Aria(Role::Canvas),
            "DisclosureTriangle" | "DisclosureTriangleGrouped" | "ToggleButton" | "PopUpButton" => {
                Self::Aria(Role::Button)
            }
            "ComboBoxSelect" | "ComboBoxMenuButton" | "ComboBoxGrouping" => {
                Self::Aria(Role::Combobox)
            }
            "MenuListOption" | "ListBoxOption" => Self::Aria(Role::Option),
            "Audio" | "Video" | "Details" | "graphics-object" => Self::Aria(Role::Group),
            "SvgRoot" | "graphics-symbol" | "graphics-document" | "doc-cover" => {
                Self::Aria(Role::Img)
            }
            "MathMLMath" => Self::Aria(Role::Math),
            "doc-backlink" | "doc-biblioref" | "doc-glossref" | "doc-noteref" => {
                Self::Aria(Role::Link)
            }
            "doc-toc" | "doc-index" | "doc-pagelist" => Self::Aria(Role::Navigation),
            "doc-biblioentry" | "doc-endnote" => Self::Aria(Role::Listitem),
            _ if role.starts_with("MathML") => Self::Inline,
            _ => Role::named(role).map_or(Self::Block, Self::Aria),
        })
    }

    /// The role that a node of this kind has if it is shown.
    pub(crate) fn role(self) -> Role {
        match self {
            Self::Aria(role) | Self::Layout(role) => role,
            Self::Text | Self::LineBreak | Self::ListMarker => Role::Text,
            Self::Picker => Role::Textbox,
            Self::Embed => Role::Iframe,
            Self::Root => Role::Document,
            Self::Ignored | Self::Inline | Self::Code | Self::Block | Self::Popup => Role::Generic,
        }
    }
}
