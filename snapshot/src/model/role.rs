use std::fmt;
use std::str::FromStr;

use crate::{Error, ErrorKind};

macro_rules! roles {
    ($($variant:ident = $name:literal,)*) => {
        /// An ARIA role, or one of the three that ARIA lacks: `text`, `iframe` and `canvas`.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Role {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Role {
            /// The role as a snapshot spells it.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub(crate) fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    "image" => Some(Self::Img),
                    _ => None,
                }
            }
        }
    };
}

roles! {
    Alert = "alert",
    Alertdialog = "alertdialog",
    Application = "application",
    Article = "article",
    Banner = "banner",
    Blockquote = "blockquote",
    Button = "button",
    Canvas = "canvas",
    Caption = "caption",
    Cell = "cell",
    Checkbox = "checkbox",
    Columnheader = "columnheader",
    Combobox = "combobox",
    Complementary = "complementary",
    Contentinfo = "contentinfo",
    Definition = "definition",
    Deletion = "deletion",
    Dialog = "dialog",
    Document = "document",
    Feed = "feed",
    Figure = "figure",
    Form = "form",
    Generic = "generic",
    Grid = "grid",
    Gridcell = "gridcell",
    Group = "group",
    Heading = "heading",
    Iframe = "iframe",
    Img = "img",
    Link = "link",
    List = "list",
    Listbox = "listbox",
    Listitem = "listitem",
    Log = "log",
    Main = "main",
    Marquee = "marquee",
    Math = "math",
    Menu = "menu",
    Menubar = "menubar",
    Menuitem = "menuitem",
    Menuitemcheckbox = "menuitemcheckbox",
    Menuitemradio = "menuitemradio",
    Meter = "meter",
    Navigation = "navigation",
    Note = "note",
    Option = "option",
    Paragraph = "paragraph",
    Progressbar = "progressbar",
    Radio = "radio",
    Radiogroup = "radiogroup",
    Region = "region",
    Row = "row",
    Rowheader = "rowheader",
    Scrollbar = "scrollbar",
    Search = "search",
    Searchbox = "searchbox",
    Separator = "separator",
    Slider = "slider",
    Spinbutton = "spinbutton",
    Status = "status",
    Switch = "switch",
    Tab = "tab",
    Table = "table",
    Tablist = "tablist",
    Tabpanel = "tabpanel",
    Term = "term",
    Text = "text",
    Textbox = "textbox",
    Timer = "timer",
    Toolbar = "toolbar",
    Tooltip = "tooltip",
    Tree = "tree",
    Treegrid = "treegrid",
    Treeitem = "treeitem",
}

impl Role {
    /// Whether the role is one that a user operates.
    pub(crate) fn is_control(self) -> bool {
        use Role::*;
        self.is_field()
            || matches!(
                self,
                Button
                    | Link
                    | Menuitem
                    | Menuitemcheckbox
                    | Menuitemradio
                    | Option
                    | Tab
                    | Treeitem
                    | Gridcell
                    | Scrollbar
            )
    }

    /// Whether the role is one that a `<label>` names.
    pub(crate) fn is_field(self) -> bool {
        use Role::*;
        matches!(
            self,
            Checkbox
                | Combobox
                | Listbox
                | Radio
                | Searchbox
                | Slider
                | Spinbutton
                | Switch
                | Textbox
        )
    }

    /// Whether the role is worth scoping to, with or without a name.
    pub(crate) fn is_area(self) -> bool {
        use Role::*;
        matches!(
            self,
            Alertdialog
                | Banner
                | Canvas
                | Complementary
                | Contentinfo
                | Dialog
                | Grid
                | Heading
                | Iframe
                | Main
                | Menu
                | Navigation
                | Region
                | Search
                | Table
                | Tabpanel
                | Tree
                | Treegrid
        )
    }

    /// Whether the role stays the same thing whatever it holds.
    pub(crate) fn is_container(self) -> bool {
        use Role::*;
        (self.is_area() && self != Heading)
            || matches!(self, Application | Feed | Form | List | Log | Menubar | Tablist | Toolbar)
    }

    pub(crate) fn is_cell(self) -> bool {
        matches!(self, Self::Cell | Self::Gridcell | Self::Columnheader | Self::Rowheader)
    }
}

impl FromStr for Role {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::named(&text.trim().to_ascii_lowercase()).ok_or_else(|| {
            let message =
                format!("{} is not a role; use one that a snapshot shows", crate::quote(text));
            Error::new(ErrorKind::InvalidInput, message)
        })
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

super::serde_as_text!(Role);
