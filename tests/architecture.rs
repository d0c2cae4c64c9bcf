//! The structure of the source code, as docs/architecture.md describes it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree};

/// A module or an item, from the root of its crate.
type ItemPath = Vec<String>;

/// The paths that a file mentions, and the names that it exports from elsewhere.
#[derive(Default)]
struct Mentions {
    paths: Vec<ItemPath>,
    exports: BTreeMap<String, ItemPath>,
}

fn flatten(tree: &UseTree, mut prefix: ItemPath) -> Vec<ItemPath> {
    let name = match tree {
        UseTree::Group(group) => {
            return group.items.iter().flat_map(|it| flatten(it, prefix.clone())).collect();
        }
        UseTree::Glob(_) => return vec![prefix],
        UseTree::Path(path) => &path.ident,
        UseTree::Name(leaf) => &leaf.ident,
        UseTree::Rename(leaf) => &leaf.ident,
    };
    prefix.push(name.to_string());
    if let UseTree::Path(path) = tree { flatten(&path.tree, prefix) } else { vec![prefix] }
}

impl Visit<'_> for Mentions {
    fn visit_item_use(&mut self, item: &ItemUse) {
        for path in flatten(&item.tree, Vec::new()) {
            match item.vis {
                syn::Visibility::Inherited => self.paths.push(path),
                // A macro is exported under its own name.
                _ if path.len() == 1 => {}
                _ => _ = self.exports.insert(path[path.len() - 1].clone(), path),
            }
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.paths.push(path.segments.iter().map(|it| it.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    /// The inline modules are tests, which may use anything.
    fn visit_item_mod(&mut self, _: &ItemMod) {}
}

fn source_folder(package: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(package).join("src")
}

struct Modules(BTreeMap<ItemPath, Mentions>);

impl Modules {
    fn of(package: &str) -> Self {
        let (root, mut modules) = (source_folder(package), BTreeMap::new());
        for file in ignore::Walk::new(&root).map(|entry| entry.unwrap().into_path()) {
            if file.extension().is_some_and(|it| it == "rs") && !file.ends_with("tests.rs") {
                let relative = file.strip_prefix(&root).unwrap().with_extension("");
                let names = relative.iter().map(|name| name.to_string_lossy().into_owned());
                let mut mentions = Mentions::default();
                mentions.visit_file(&syn::parse_file(&fs::read_to_string(&file).unwrap()).unwrap());
                modules.insert(
                    names.filter(|name| name != "mod" && name != "lib").collect(),
                    mentions,
                );
            }
        }
        Self(modules)
    }

    /// The module that defines what `path` names in the module `from`. That is `from` itself for
    /// anything of another crate.
    fn resolve(&self, from: &[String], path: &[String]) -> ItemPath {
        let mut module = from.to_vec();
        for name in path {
            let child = [&module[..], std::slice::from_ref(name)].concat();
            match name.as_str() {
                "crate" => module.clear(),
                "super" => _ = module.pop(),
                "self" => {}
                _ if self.0.contains_key(&child) => module = child,
                _ => {
                    let export = self.0[&module].exports.get(name);
                    return export.map_or(module.clone(), |it| self.resolve(&module, it));
                }
            }
        }
        module
    }

    /// The modules that are in a cycle, or between two cycles.
    fn cycles(&self) -> Vec<String> {
        let imports = |(module, mentions): (&ItemPath, &Mentions)| {
            let targets = mentions.paths.iter().map(|path| self.resolve(module, path));
            (module.clone(), targets.filter(|target| target != module).collect())
        };
        let mut graph: BTreeMap<ItemPath, BTreeSet<ItemPath>> =
            self.0.iter().map(imports).collect();
        loop {
            let before = graph.clone();
            graph.retain(|module, targets| {
                targets.iter().any(|it| before.contains_key(it))
                    && before.values().any(|it| it.contains(module))
            });
            if graph.len() == before.len() {
                return graph.keys().map(|module| module.join("::")).collect();
            }
        }
    }
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    for package in ["capture", "lint", "migrate", "scan", "secrets"] {
        assert_eq!(Modules::of(package).cycles(), [""; 0], "in {package}");
    }
}

#[test]
fn every_file_of_rules_is_registered() {
    let folder = source_folder("lint").join("rules");
    let list = fs::read_to_string(folder.join("mod.rs")).unwrap();
    for file in ignore::Walk::new(&folder).skip(1).map(|entry| entry.unwrap().into_path()) {
        let Ok(text) = fs::read_to_string(&file) else { continue };
        if file.parent() == Some(&folder) && !file.ends_with("mod.rs") {
            let line = format!("mod {};", file.file_stem().unwrap().display());
            assert!(list.contains(&line), "rules/mod.rs lacks `{line}`");
        }
        for declaration in text.split(": Rule = Rule {").skip(1) {
            let name = declaration.split('"').nth(1).unwrap();
            assert!(
                mcplumb_lint::RULES.iter().any(|rule| rule.name == name),
                "`{name}` is not registered"
            );
        }
    }
}
