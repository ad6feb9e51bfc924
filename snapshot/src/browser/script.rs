//! The scripts that run in isolated worlds, and typed calls to the functions that they export.
//!
//! A script is a list of ES modules. A world cannot import, and a user's build has no bundler, so
//! they are linked here. That takes named imports and `export` before a function or constant, which
//! is all that the linter allows. All exports share one namespace, so `Script::link_errors` refuses
//! two of one name: each import then gets what the type checker has found at its path.

use std::collections::HashSet;
use std::fmt::Write;
use std::marker::PhantomData;
use std::sync::OnceLock;

use axref_client::Value;

use crate::model::Id;

const PROLOGUE: &str = "function () {\n'use strict';\nconst exports = (this.exports ??= {});\n";

/// The script that every read needs. A module stands after those that it imports.
pub(crate) static COLLECTOR_SCRIPT: Script = Script::new(
    "collector",
    None,
    &[
        include_str!("../js/dom.js"),
        include_str!("../js/alerts.js"),
        include_str!("../js/rows.js"),
        include_str!("../js/styles.js"),
        include_str!("../js/state.js"),
        include_str!("../js/measure.js"),
        include_str!("../js/encode.js"),
        include_str!("../js/lazy_content.js"),
        include_str!("../js/census.js"),
        include_str!("../js/collect.js"),
    ],
);

/// What views and actions need besides.
pub(crate) static SNAPSHOT_SCRIPT: Script = Script::new(
    "views",
    Some(&COLLECTOR_SCRIPT),
    &[
        include_str!("../js/text_match.js"),
        include_str!("../js/selector_syntax.js"),
        include_str!("../js/selectors.js"),
        include_str!("../js/region.js"),
        include_str!("../js/bindings.js"),
    ],
);

/// What finds a point that hits an element.
pub static HIT_TEST_SCRIPT: Script = Script::new(
    "hit-test",
    Some(&SNAPSHOT_SCRIPT),
    &[
        include_str!("../js/relations.js"),
        include_str!("../js/shapes.js"),
        include_str!("../js/motion.js"),
        include_str!("../js/widget.js"),
        include_str!("../js/hit_test.js"),
        include_str!("../js/frames.js"),
    ],
);

/// Gives code the address `axref://name`, by which coverage, traces and stacks show it as ours.
pub fn named(name: &str, code: &str) -> String {
    format!("//# sourceURL=axref://{name}\n{code}")
}

/// The function of a module that holds nothing else, for code that runs without being linked.
pub fn lone_function(module: &str) -> &str {
    module.split_once("export ").unwrap_or_default().1
}

/// Declares the functions of a script that Rust calls, and a test that the script agrees.
#[doc(hidden)]
#[macro_export]
macro_rules! entries {
    ($script:ident: $(
        $(#[$doc:meta])*
        $visibility:vis fn $name:ident($($argument:ident: $type:ty),*) -> $output:ty = $function:ident;
    )*) => {
        $($(#[$doc])*
        $visibility fn $name($($argument: $type),*) -> $crate::internal::Entry<$output> {
            let values = vec![$($crate::client::json!($argument)),*];
            $crate::internal::Entry::new(&$script, stringify!($function), values)
        })*

        #[test]
        fn the_script_exports_each_entry() {
            $(let expected: &[&str] = &[$(stringify!($argument)),*];
            let expected: Vec<String> = expected.iter().map(|name| name.replace('_', "")).collect();
            let found = $script.value_parameters(stringify!($function));
            assert_eq!(found, Some(expected), stringify!($function));)*
        }
    };
}

/// JavaScript modules that are installed together.
#[derive(Debug)]
pub struct Script {
    name: &'static str,
    base: Option<&'static Script>,
    modules: &'static [&'static str],
    linked: OnceLock<Linked>,
}

#[derive(Debug)]
struct Linked {
    /// A function that adds the exports to `this.exports`. Running it twice changes nothing.
    installer: String,
    /// Its presence shows that the script is installed.
    last_export: &'static str,
    async_functions: Vec<&'static str>,
}

/// A call to a script's function that gives a `T`.
#[derive(Debug)]
#[must_use = "nothing is sent until it is run"]
pub struct Entry<T> {
    pub(super) call: Invocation,
    output: PhantomData<fn() -> T>,
}

#[derive(Debug)]
pub(super) struct Invocation {
    pub(super) script: &'static Script,
    pub(super) function: &'static str,
    /// The arguments: a node's handle, then values, then more handles.
    pub(super) subject: Option<String>,
    pub(super) values: Vec<Value>,
    pub(super) nodes: Vec<String>,
}

/// What `withNodes` of `js/dom.js` sent: a value, and the backend ids of some nodes.
#[derive(Debug)]
pub struct WithNodes<T> {
    pub(crate) value: T,
    pub(crate) nodes: Vec<Id>,
}

impl<T> Entry<T> {
    /// For the `entries!` macro.
    pub fn new(script: &'static Script, function: &'static str, values: Vec<Value>) -> Self {
        let call = Invocation { script, function, subject: None, values, nodes: Vec::new() };
        Self { call, output: PhantomData }
    }

    /// Passes a node before the values.
    pub(crate) fn on(mut self, object_id: &str) -> Self {
        self.call.subject = Some(object_id.to_owned());
        self
    }

    /// Passes nodes after the values.
    pub(super) fn with_nodes(mut self, object_ids: Vec<String>) -> Self {
        self.call.nodes = object_ids;
        self
    }
}

impl Script {
    /// The modules may import those of `base`.
    pub const fn new(
        name: &'static str,
        base: Option<&'static Self>,
        modules: &'static [&'static str],
    ) -> Self {
        Self { name, base, modules, linked: OnceLock::new() }
    }

    /// The parameters of an export that are not nodes, in lower case.
    pub fn value_parameters(&self, function: &str) -> Option<Vec<String>> {
        let starts = ["", "async "].map(|kind| format!("export {kind}function {function}("));
        let after = |module: &'static str| starts.iter().find_map(|start| module.split_once(start));
        let scripts = std::iter::successors(Some(self), |script| script.base);
        let (_, rest) = scripts.flat_map(|script| script.modules).copied().find_map(after)?;
        let names = rest.split_once(')')?.0.split(',').map(|name| name.trim().to_lowercase());
        Some(names.filter(|name| !["", "node", "_node", "...nodes"].contains(&&**name)).collect())
    }

    /// The names that are exported twice, or imported before any module has exported them.
    pub fn link_errors(&self) -> Vec<String> {
        let scripts = Vec::from_iter(std::iter::successors(Some(self), |script| script.base));
        let (mut exported, mut errors) = (HashSet::new(), Vec::new());
        for module in scripts.iter().rev().flat_map(|script| script.modules) {
            let missing = imported_names(module).filter(|name| !exported.contains(name));
            errors.extend(missing.map(|name| format!("{name} is imported before it is exported")));
            let exports = code_lines(module).filter_map(|line| line.strip_prefix("export "));
            let repeated = exports.map(declared_name).filter(|name| !exported.insert(*name));
            errors.extend(repeated.map(|name| format!("{name} is exported twice")));
        }
        errors
    }

    /// Whether `other` is this script, or one that it builds on.
    pub(super) fn includes(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || self.base.is_some_and(|base| base.includes(other))
    }

    /// The functions that install this script, in order.
    pub(super) fn installers(&'static self) -> Vec<&'static str> {
        let mut all = self.base.map_or_else(Vec::new, Self::installers);
        all.push(&self.linked().installer);
        all
    }

    pub(super) fn is_async(&self, function: &str) -> bool {
        self.linked().async_functions.contains(&function)
    }

    fn linked(&self) -> &Linked {
        self.linked.get_or_init(|| self.link())
    }

    fn link(&self) -> Linked {
        let mut body = String::new();
        let mut last_export = "";
        let mut async_functions = Vec::new();
        for module in self.modules {
            let mut exports = Vec::new();
            body.push_str("(() => {\n");
            for line in code_lines(module) {
                if let Some(declaration) = line.strip_prefix("export ") {
                    last_export = declared_name(declaration);
                    exports.push(last_export);
                    async_functions.extend(declaration.starts_with("async").then_some(last_export));
                }
                push_linked_line(&mut body, line);
            }
            let _ = writeln!(body, "Object.assign(exports, {{ {} }});\n}})();", exports.join(", "));
        }
        let mut is_done = format!("exports.{last_export}");
        if let Some(base) = self.base {
            let _ = write!(is_done, " || !exports.{}", base.linked().last_export);
        }
        let installer = named(self.name, &format!("{PROLOGUE}if ({is_done}) return;\n{body}}}"));
        Linked { installer, last_export, async_functions }
    }
}

/// Leaves out indentation and the lines that are all comment, which are a third of the bytes.
fn code_lines(module: &str) -> impl Iterator<Item = &str> {
    let mut in_comment = false;
    module.lines().map(str::trim).filter(move |line| {
        if in_comment || *line == "/**" {
            in_comment = *line != "*/";
            return false;
        }
        let is_one_comment = line.starts_with("/**") && line.find("*/") == Some(line.len() - 2);
        !line.is_empty() && !line.starts_with("//") && !is_one_comment
    })
}

fn imported_names(module: &str) -> impl Iterator<Item = &str> {
    let lists = module.split("\nimport {").skip(1).filter_map(|rest| rest.split_once('}'));
    lists.flat_map(|(list, _)| list.split(',')).map(str::trim).filter(|name| !name.is_empty())
}

fn declared_name(declaration: &str) -> &str {
    let mut words = declaration.split([' ', '(']);
    words.find(|word| !["async", "function", "const"].contains(word)).unwrap_or_default()
}

fn push_linked_line(out: &mut String, mut line: &str) {
    if let Some(rest) = line.strip_prefix("import ") {
        out.push_str("const ");
        line = rest;
    }
    match line.split_once("} from \"") {
        Some((names, _)) => out.extend([names, "} = exports;\n"]),
        None => out.extend([line.strip_prefix("export ").unwrap_or(line), "\n"]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_with_two_meanings_or_none_is_a_link_error() {
        static BASE: Script = Script::new("base", None, &["export function one() {}"]);
        static SCRIPT: Script = Script::new(
            "test",
            Some(&BASE),
            &[
                "\nimport { one, two } from \"./a.js\";",
                "export const two = 2;\nexport const one = 1;",
            ],
        );
        let errors = ["two is imported before it is exported", "one is exported twice"];
        assert_eq!(SCRIPT.link_errors(), errors);
    }

    #[test]
    fn modules_are_linked_through_one_object() {
        static SCRIPT: Script = Script::new(
            "test",
            None,
            &[
                "// Why.\n/**\n * What.\n */\nexport const ONE = 1;",
                "import {\n  ONE,\n} from \"./a.js\";\n/** @param {number} n */\nexport async function add(n) {}",
            ],
        );
        let body = "(() => {\nconst ONE = 1;\nObject.assign(exports, { ONE });\n})();\n\
            (() => {\nconst {\nONE,\n} = exports;\nasync function add(n) {}\nObject.assign(exports, { add });\n})();\n}";
        assert!(SCRIPT.installers()[0].ends_with(body), "{}", SCRIPT.installers()[0]);
        assert!(SCRIPT.is_async("add") && !SCRIPT.is_async("ONE"));
    }
}
